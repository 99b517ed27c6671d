// Writing PNG, through libpng because stb cannot write 16 bits.
#pragma once

#include "core/convert.h"

namespace texscope {

/// Unsigned 8 and 16-bit formats are written as stored, the rest as 16 bits with `losses` named.
std::string encode_png(const Image& image, std::vector<std::string>& losses);

}  // namespace texscope
