// How the passes add code. They leave each statement in its place, so that all share one analysis.
#pragma once

#include <fmt/format.h>

#include "instrument/analysis/access.h"
#include "instrument/checked_kernel.h"

namespace texscope::instrument {

/// What is added to one function.
class FunctionEdits {
  public:
    struct Edit {
        std::string before, after;
        std::optional<ptx::Instruction> replacement;
        /// The added code has a branch, and so ends a basic block.
        bool splits_block = false;
    };

    /// `prefix` starts the names of new registers, and must be new to the function.
    explicit FunctionEdits(const Dataflow& function, std::string prefix = "%texscope_")
        : flow(function), edits(function.function().body.size()), prefix_(std::move(prefix)) {}

    /// A new register of 2, 4 or 8 bytes, or with 0 a predicate.
    std::string temporary(int bytes);
    std::string label() { return fmt::format("$texscope_{}", labels_++); }
    /// The function's new body.
    std::vector<ptx::Statement> apply() const;

    const Dataflow& flow;
    std::vector<Edit> edits;
    std::string at_entry;
    /// The bodies of the runtime that are called.
    std::set<std::string> called;

  private:
    std::string prefix_;
    std::map<int, int> temporaries_;
    int labels_ = 0;
};

/// Appends PTX to one place in a function. Values are registers or numbers, as text.
class Code {
  public:
    Code(FunctionEdits& function, std::string& text) : function_(function), text_(text) {}

    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        text_ += "\t" + fmt::format(format, std::forward<Arguments>(arguments)...) + ";\n";
    }
    /// Writes `opcode result, operands` and returns the new register. With 0 bytes it is a
    /// predicate.
    std::string value(int bytes, std::string_view opcode,
                      std::initializer_list<std::string_view> operands);
    std::string new_label() { return function_.label(); }
    void place(const std::string& label) { text_ += label + ":\n"; }
    /// Jumps to the label unless the instruction's guard lets it run.
    void skip_unless_guard(const ptx::Instruction& instruction, const std::string& label);

    struct Argument {
        std::string value;
        int bytes = 4;
    };
    void call(const std::string& body, const std::vector<Argument>& arguments);
    std::string result_of(int bytes, const std::string& body,
                          const std::vector<Argument>& arguments);
    /// For a body that returns a u32: a predicate for whether it is not 0.
    std::string ask(const std::string& body, const std::vector<Argument>& arguments);

    /// A field of the CheckState, or of a RootRecord.
    std::string state_field(int bytes, std::size_t offset);
    std::string root_field(int bytes, u32 root, std::size_t offset);
    /// The low 32 bits of a register or a number.
    std::string word(const ptx::Operand& operand);
    /// A register, number or variable's address plus its offset, in 64 bits.
    std::string wide(const ptx::Operand& operand);
    /// The values of an access, packed into four words.
    std::vector<Argument> packed(const Access& access);

  private:
    void write_call(const std::string& body, const std::vector<Argument>& arguments,
                    const Argument& result);

    FunctionEdits& function_;
    std::string& text_;
};

/// What a pass works on.
struct PassContext {
    const ptx::Module& module;
    const CheckedKernel& kernel;
    const InstrumentOptions& options;
    std::vector<FunctionEdits>& functions;
    /// The variables that are the original module's, with their roots.
    const std::map<std::string, u32>& borrowed_variables;
};

/// The register that turns NaN once the function has read a NaN or an infinity.
constexpr const char* taint_register = "%texscope_taint";

}  // namespace texscope::instrument
