// What stands before the texels in a .npy file. The recorder is built with this too.
#pragma once

#include <string>
#include <vector>

#include "core/image/texel.h"

namespace texscope {

/// `shape` is as NumPy has it. A snapshot's hash covers these bytes, so they must not change.
std::string npy_header(TexelLayout texel, const std::vector<u64>& shape);

}  // namespace texscope
