// Where a module's variables lie in memory, and what they start as. ptxas does this for a GPU.
#pragma once

#include "ptx/module.h"

namespace texscope::ptx {

struct PlacedVariable {
    std::string name;
    std::string function;  // empty unless it is declared inside one
    std::string space;
    /// Into the module's memory, or for a shared variable into the block's.
    u64 offset = 0;
    u64 bytes = 0;
    /// The first bytes; the rest are zeros.
    std::string contents;
};

/// Bytes of the module's memory that hold an address in it, or a part of one.
struct Relocation {
    u64 at = 0;
    u64 target = 0;
    int first_byte = 0;
    int bytes = 8;
};

struct DataLayout {
    std::vector<PlacedVariable> variables;
    std::vector<Relocation> relocations;
    /// The module's memory holds the constants first, and then the global variables.
    u64 constant_bytes = 0;
    u64 bytes = 0;
    /// Dynamic shared memory starts here.
    u64 static_shared_bytes = 0;

    /// As `function` sees the name. Null if there is none.
    const PlacedVariable* find(std::string_view name, std::string_view function = {}) const;
};

/// Throws PtxError.
DataLayout lay_out_data(const Module& module);

u64 alignment_of(const Variable& variable);
/// Moves `end` past the variable, and returns its offset. Throws PtxError if it is absurdly large.
u64 append_aligned(u64& end, const Variable& variable);

/// A function's address is its place in Module::functions, moved away from null.
constexpr u64 first_function_address = 0x100;
/// Nothing if the name is no function's.
std::optional<u64> function_address(const Module& module, std::string_view name);

/// The bits of a number as a float of 4 or 8 bytes, in any of PTX's notations.
std::optional<u64> float_bits(std::string_view number, int bytes);

}  // namespace texscope::ptx
