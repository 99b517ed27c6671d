// TIFF and BigTIFF files. Pages that are alike make a volume.
#pragma once

#include <filesystem>

#include "core/image/convert.h"

namespace texscope {

/// Throws FileError or UsageError.
Picture read_tiff(const std::filesystem::path& path);

}  // namespace texscope
