// GL's formats and targets: their names, and what becomes of a format that CUDA registers.
#pragma once

#include <string>
#include <string_view>

#include "core/image/format.h"

namespace texscope::trace {

enum class Registers { yes, with_alpha_added, no, unknown };

/// Null if it is not in the table of formats.
const Format* find_gl_format(u32 gl_format);
Registers how_it_registers(u32 gl_format);
/// "GL_RGBA8"; in hexadecimal if it is not known.
std::string gl_format_name(u32 format);
/// "GL_TEXTURE_2D"; empty if it is not known.
std::string_view gl_target_name(u32 target);

}  // namespace texscope::trace
