// Channel values as text.
#pragma once

#include <string>

#include "core/image/format.h"
#include "core/sampler/sampler.h"

namespace texscope {

/// Hexadecimal, as wide as the channel.
std::string bits_text(TexelLayout layout, u32 bits);
/// Integers in full. Floats with `digits` significant digits, or with 0 as many as identify them.
std::string value_text(TexelLayout layout, u32 bits, int digits = 0);

/// How the words of a fetch are to be read: as 32-bit floats or integers.
TexelLayout fetched_layout(TexelLayout layout, ReadMode read_mode);

/// All of the layout's channels, separated by spaces.
std::string texel_bits_text(TexelLayout layout, const Words& words);
std::string texel_value_text(TexelLayout layout, const Words& words, int digits = 0);

}  // namespace texscope
