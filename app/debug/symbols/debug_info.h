// A kernel's types, scopes and variables, and where in its PTX each value is.
#pragma once

#include "ptx/module.h"

namespace texscope::debug {

constexpr u32 none = ~0U;

struct Type {
    enum class Kind {
        unknown,
        boolean,
        signed_integer,
        unsigned_integer,
        real,
        bfloat,
        enumeration,
        pointer,
        reference,
        texture,
        surface,
        array,
        record,
        /// A register of 64 bits, which may hold a pointer.
        word,
    };
    struct Member {
        std::string name;
        u64 offset = 0;
        u32 type = 0;
        /// Of a bit field, from the lowest; no bits otherwise.
        u8 first_bit = 0, bits = 0;
    };

    Kind kind = Kind::unknown;
    std::string name;
    u64 bytes = 0;
    /// What it points to or has `count` of. An `extern __shared__` array has a count of 0.
    u32 element = 0;
    u64 count = 0;
    std::vector<Member> members;
    std::map<i64, std::string> enumerators;
};

/// Positions in the body of one of the module's functions.
struct Statements {
    u32 function = none;
    u32 begin = 0, end = 0;

    bool holds(u32 in_function, u32 statement) const {
        return function == in_function && statement >= begin && statement < end;
    }
};

/// Over these statements, a register holds some bytes of a variable.
struct RegisterRange {
    Statements where;
    /// A name, or a number.
    std::string source;
    u32 offset = 0, bytes = 0;
    /// Whether the variable gets what the register holds at the start.
    bool starts_there = false;
};

struct Variable {
    std::string name;
    u32 type = 0;
    int line = 0;
    /// In memory: the symbol of a frame, a parameter or a variable of the module.
    std::string symbol;
    u64 offset = 0;
    std::vector<RegisterRange> registers;
};

/// A function, an inlined call or a block.
struct Scope {
    u32 parent = none;
    Statements where;
    /// Empty for a block.
    std::string routine;
    /// Of an inlined call: its file among the module's, and its line.
    int call_file = 0, call_line = 0;
    std::vector<u32> variables;
};

struct DebugInfo {
    /// The first is of unknown kind.
    std::vector<Type> types{{}};
    std::vector<Variable> variables;
    /// A parent comes before its children.
    std::vector<Scope> scopes;
    /// The variables outside all functions.
    std::vector<u32> globals;
    /// clang gives each expression a location, and NVIDIA's compilers each line.
    bool locates_expressions = false;

    /// The function or inlined call that a scope is in.
    u32 routine_of(u32 scope) const {
        while (scopes[scope].routine.empty() && scopes[scope].parent != none)
            scope = scopes[scope].parent;
        return scope;
    }
};

/// `text` is the module's. Throws PtxError if it has no DWARF that can be read.
DebugInfo read_debug_info(const ptx::Module& module, std::string_view text);

/// For code with no source: gives each instruction its line in a listing, which is added to the
/// module's files, and makes each register a variable.
DebugInfo describe_as_listing(ptx::Module& module, const std::string& file, std::string& listing);

}  // namespace texscope::debug
