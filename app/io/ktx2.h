// KTX 2 files, with their levels, layers and faces.
#pragma once

#include "core/image/convert.h"

namespace texscope {

/// Throws FileError or UsageError.
Picture read_ktx2(std::string_view bytes);

}  // namespace texscope
