// Writes a kernel's device code out as one unit for a compiler, with printf and assert intercepted.
#pragma once

#include "compile/parse/device_code.h"
#include "compile/request.h"
#include "compile/signature.h"

namespace texscope {

/// One intercepted call. Its index is the number that the kernel records.
struct CallSite {
    SourceLine where;
    std::string function;
    bool operator==(const CallSite&) const = default;
};

/// Clang is for the CPU device where there is no CUDA Toolkit.
enum class Compiler { nvrtc, nvcc, clang };

struct Unit {
    std::string text;
    std::vector<CallSite> sites;
    /// The unit refers to file i as `source<i>`, so that its text does not depend on file paths.
    std::vector<std::string> files;
};

struct EmitInput {
    const TokenizedSource& source;
    const std::vector<Declaration>& declarations;
    const DeviceCode& code;
    const Signature& signature;
    bool checked;
};

Unit emit_unit(const EmitInput& input, Compiler compiler, bool is_debug = false);

/// In a debug build, a pointer with this before a `__shared__` variable's name has its type.
constexpr std::string_view static_type_prefix = "texscope_type_of_";

/// The skipped headers that the device code draws on, and that a stand-in does not cover.
std::vector<std::string> needed_system_headers(const TokenizedSource& source,
                                               const DeviceCode& code);

}  // namespace texscope
