// A PTX module in memory. The reader accepts any opcode, so what it does not know passes through.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/portable.h"

namespace texscope::ptx {

/// PTX, or a container of it, that cannot be read or checked.
class PtxError : public Error {
  public:
    using Error::Error;
};

struct Operand {
    enum class Kind {
        name,     // a register, variable, label or function, plus `offset`
        number,   // as it was written
        vector,   // {a, b}
        address,  // [base], or [handle, {coordinates}]; the base carries any offset
        list,     // (a, b), in a call
        pair,     // a|b
    };

    Kind kind = Kind::name;
    std::string text;
    i64 offset = 0;
    bool is_negated = false;  // !p
    std::vector<Operand> parts;

    bool is_name() const { return kind == Kind::name; }
    /// A vector's parts, the first half's of a pair, or else the operand itself.
    std::vector<Operand> elements() const;
    /// A number's bits. Nothing for other operands and for decimal fractions.
    std::optional<u64> bits() const;

    template <class Self, class Visit>
    static void each_name(Self& operand, const Visit& visit) {
        if (operand.is_name()) visit(operand);
        for (auto& part : operand.parts) each_name(part, visit);
    }
};

struct Instruction {
    std::optional<Operand> guard;
    std::string opcode;
    std::vector<std::string> modifiers;  // without their dots
    std::vector<Operand> operands;

    bool has(std::string_view modifier) const;
    /// Whether the opcode is among the space-separated `opcodes`.
    bool is(std::string_view opcodes) const;
    /// The first modifier among the space-separated `choices`; empty if there is none.
    std::string_view modifier_among(std::string_view choices) const;
    /// The modifiers that name types, in order: "f32" and "s32" for cvt.rn.f32.s32.
    std::vector<std::string_view> types() const;
    /// The first of types(); empty if there is none.
    std::string_view type() const;
    /// The state space without any `::cta`; empty for a generic address.
    std::string_view space() const;
    /// Whether operand 0 is what it writes.
    bool has_result() const;
    std::vector<std::string> written_names() const;
    std::vector<std::string> read_names() const;
    /// For a call: the function, or the register that holds it.
    const Operand* callee() const;
};

struct Variable {
    /// All that precedes the name, such as ".extern .shared .align 16 .b8".
    std::string qualifiers;
    std::string space;  // "reg", "param", "global", ...
    std::string type;
    std::string name;
    /// For `%r<8>`, which declares %r0 to %r7.
    std::optional<u64> registers;
    /// 0 for `[]`.
    std::vector<u64> dimensions;
    std::string initializer;
    /// The variables and functions that the initializer names.
    std::vector<std::string> mentions;
    u64 bytes = 0;
    /// "texref" or "surfref" if it stands for a reference: see references.h.
    std::string reference;

    bool is_extern() const { return qualifiers.starts_with(".extern"); }
};

/// A line of source, from `.loc`.
struct Location {
    int file = 0;
    int line = 0;
    std::string function_label;  // a key of Module::strings, if the line is in an inlined function
    std::optional<u32> inlined_at;  // always an earlier one of Module::locations
};

struct Statement {
    enum class Kind { instruction, label, declaration, text };

    Kind kind = Kind::text;
    Instruction instruction;
    Variable declared;
    /// A label's name, or text that is written as it is: a brace, a directive, inserted code.
    std::string text;
    std::optional<u32> location;

    bool is_instruction() const { return kind == Kind::instruction; }
    bool is(std::string_view opcodes) const { return is_instruction() && instruction.is(opcodes); }
};

/// The reader renames what inner blocks declare, so within a function each name means one thing.
struct Function {
    std::string linkage;  // ".visible", ".extern", ".weak" or nothing
    bool is_kernel = false;
    std::string name;
    std::vector<Variable> results;
    std::vector<Variable> parameters;
    std::string attributes;  // such as ".maxntid 256, 1, 1"
    bool is_defined = false;
    std::vector<Statement> body;
};

struct Module {
    std::string version;
    std::string target;
    /// Built with -G, and so assembled without optimisation.
    bool is_debug = false;
    std::vector<Variable> variables;
    /// One entry for each name; a definition replaces its declaration.
    std::vector<Function> functions;
    std::map<int, std::string> files;
    std::vector<Location> locations;
    /// The labelled texts of .debug_str.
    std::map<std::string, std::string> strings;

    /// These give null if there is none.
    const Function* function(std::string_view name) const;
    const Variable* variable(std::string_view name) const;
};

/// Whether `word` is among the space-separated `words`.
bool is_among(std::string_view word, std::string_view words);
/// 0 for a word that names no type, and for "pred".
int type_bytes(std::string_view type);
bool is_float_type(std::string_view type);

/// Throws PtxError with the line.
Module read_module(std::string_view text);
/// Debug information is left out.
std::string write_module(const Module& module);
/// The opcode with its modifiers.
std::string mnemonic(const Instruction& instruction);
std::string to_string(const Operand& operand);
std::string to_string(const Instruction& instruction);

}  // namespace texscope::ptx
