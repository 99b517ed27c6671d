// What becomes of a GL texture's format when it is registered with CUDA.
#pragma once

#include <string_view>

#include "core/portable.h"

namespace texscope::trace {

enum class Registers { yes, with_alpha_added, no, unknown };

Registers how_it_registers(u32 gl_format);
/// "GL_TEXTURE_2D"; empty if it is not known.
std::string_view gl_target_name(u32 target);

}  // namespace texscope::trace
