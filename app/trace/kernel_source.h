// Finding a kernel's definition in source text. Symbols have no parameter names and no typedefs,
// and so cannot tell a texture object from a number.
#pragma once

#include "trace/capture.h"

namespace texscope::trace {

struct KernelDefinition {
    int line = 0;
    std::vector<KernelParameter> parameters;
};

/// Nothing unless just one `__global__` function in the text fits the symbol.
std::optional<KernelDefinition> find_definition(std::string_view source, const std::string& symbol);

/// The names in `#include "..."`.
std::vector<std::string> local_includes(std::string_view source);

}  // namespace texscope::trace
