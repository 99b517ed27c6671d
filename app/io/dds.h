// DirectDraw Surface files, with their levels, layers and faces.
#pragma once

#include "core/image/convert.h"

namespace texscope {

/// Throws FileError or UsageError.
Picture read_dds(std::string_view bytes);

}  // namespace texscope
