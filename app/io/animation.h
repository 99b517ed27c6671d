// How many frames a picture file has, of which only the first is read.
#pragma once

#include <string_view>

#include "core/portable.h"

namespace texscope {

/// Both count the complete frames of a truncated file, and return at least 1.
u64 count_gif_frames(std::string_view bytes);
u64 count_png_frames(std::string_view bytes);

}  // namespace texscope
