// What a traced program's source text tells. Symbols have no parameter names and no typedefs,
// and so cannot tell a texture object from a number.
#pragma once

#include "trace/capture/capture.h"

namespace texscope::trace {

struct KernelDefinition {
    int line = 0;
    std::vector<KernelParameter> parameters;
};

/// Returns nullopt unless exactly one `__global__` function in the text matches the symbol.
std::optional<KernelDefinition> find_definition(std::string_view source, const std::string& symbol);

/// The first function on that line whose name is like one of GL's; empty if there is none.
std::string gl_function_on_line(std::string_view source, int line);

/// The names in `#include "..."`.
std::vector<std::string> local_includes(std::string_view source);

/// For a kernel of Numba's, with the parameters that its arguments become.
std::optional<KernelDefinition> find_python_definition(std::string_view script,
                                                       const std::string& symbol);

}  // namespace texscope::trace
