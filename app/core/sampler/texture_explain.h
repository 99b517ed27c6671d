// The texture unit's arithmetic for one fetch, in words and actual numbers. ASCII only.
#pragma once

#include <string>

#include "core/sampler/texture_address.h"

namespace texscope {

/// One line: from a coordinate to the texels and the fraction along one axis.
std::string explain_axis(const Sampler& sampler, Address requested, int size, float coordinate,
                         int bits = usual_coordinate_bits);

/// One or two lines, with no final newline: from the taps' stored bits to one channel's result.
std::string explain_blend(TexelLayout layout, const Sampler& sampler, const Footprint& taps,
                          const Words (&stored)[4], int channel);

}  // namespace texscope
