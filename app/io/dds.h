// DirectDraw Surface files, with their levels, layers and faces.
#pragma once

#include "core/image/convert.h"

namespace texscope {

/// Throws FileError or UsageError.
Picture read_dds(std::string_view bytes);

/// Holds every format and level exactly, and every kind but linear memory, which becomes 2D.
std::string encode_dds(const Image& image);

}  // namespace texscope
