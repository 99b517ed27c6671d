// The symbols of a compiled module. A cubin is an ELF file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/portable.h"

namespace texscope {

struct Symbol {
    std::string name;      // mangled
    std::string readable;  // demangled
    bool is_kernel = false;
    u64 address = 0;  // on the CPU, from the start of the module's variables
    u64 size = 0;
    std::string_view contents;  // its first bytes; the rest start as zeros
    bool is_writable = false;

    /// As opposed to a kernel, a variable of ours, and a string literal.
    bool is_users_variable() const;  // by the module's own code
};

/// Variables and kernels. Throws SystemError if the file is malformed.
std::vector<Symbol> read_symbols(std::string_view binary);

std::string demangled(const std::string& name);

}  // namespace texscope
