// PGM and PPM, binary and plain, and PFM. stb_image mishandles 16-bit samples and other maxima.
#pragma once

#include "core/image/convert.h"

namespace texscope {

bool looks_like_netpbm(std::string_view bytes);
Picture read_netpbm(std::string_view bytes);

}  // namespace texscope
