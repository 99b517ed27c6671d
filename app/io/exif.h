// The orientation tag that cameras put in JPEG files.
#pragma once

#include "core/image/image.h"

namespace texscope {

/// 1 to 8; 1, which is upright, if the file has no readable tag.
int exif_orientation(std::string_view jpeg);
Image turn_upright(Image stored, int orientation);

}  // namespace texscope
