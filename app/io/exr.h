// OpenEXR.
#pragma once

#include <filesystem>

#include "core/image/convert.h"

namespace texscope {

/// Reads the data window of up to four channels, and names the others in the picture's notes.
Picture read_exr(const std::filesystem::path& path);
/// Floats and unsigned integers are written as stored, the rest as floats.
std::string encode_exr(const Image& image, std::vector<std::string>& losses);

}  // namespace texscope
