// What a kernel's symbol says about it. The recorder uses this too, so it needs no library.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/image/texel.h"
#include "trace/capture/numba_parameters.h"

namespace texscope::trace {

struct Demangled {
    std::string name;
    /// Empty for extern "C".
    std::vector<std::string> parameter_types;
    /// Whether the types are sure to be one for each parameter.
    bool has_cpp_types = false;
    std::vector<NumbaParameter> from_numba;
};

Demangled demangle_kernel(const std::string& symbol);
/// Without its namespaces.
std::string demangle_variable(const std::string& symbol);
/// "blur" for "filters::blur<4>".
std::string_view bare_name(std::string_view name);
/// Splits at the commas that are outside all brackets, and trims the pieces.
std::vector<std::string> split_parameters(std::string_view list);

struct ParsedType {
    /// Of the value, or of what is pointed at: 1 to 4 channels of 1 to 8 bytes.
    std::optional<TexelLayout> element;
    bool is_pointer = false;
    bool is_const = false;
};

ParsedType parse_type(std::string_view type);

/// As in a capture: "f32x4".
std::string texel_code(TexelLayout texel);
/// Only layouts that an array can have.
std::optional<TexelLayout> parse_texel_code(std::string_view code);

}  // namespace texscope::trace
