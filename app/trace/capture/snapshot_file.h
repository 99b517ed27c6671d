// What a snapshot's file holds and is named. The recorder is built with this too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/image/texel.h"

namespace texscope::trace {

/// 32 hexadecimal digits.
std::string hash_of(std::string_view contents);

/// `shape` is as NumPy has it.
std::string snapshot_header(TexelLayout texel, const std::vector<u64>& shape);

}  // namespace texscope::trace
