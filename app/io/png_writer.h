// Writing PNG, through libpng because stb cannot write 16 bits.
#pragma once

#include "core/image/convert.h"

namespace texscope {

bool png_holds_exactly(const Format& format);
/// Other formats are written as 16 bits, with `losses` named.
std::string encode_png(const Image& image, std::vector<std::string>& losses);

}  // namespace texscope
