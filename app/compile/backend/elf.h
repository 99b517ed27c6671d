// The symbols of a compiled module. A cubin and a shared library are both ELF files.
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
    u64 address = 0;  // from the start of a shared library
    u64 size = 0;
    std::string_view contents;  // into the file; empty for a variable that starts as zeros
    bool is_writable = false;   // by the module's own code
};

/// Variables and kernels. Throws SystemError if the file is malformed.
std::vector<Symbol> read_symbols(std::string_view binary);

}  // namespace texscope
