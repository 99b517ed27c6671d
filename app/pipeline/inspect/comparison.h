// How two textures differ, in figures and in words.
#pragma once

#include "pipeline/held_texture.h"

namespace texscope {

struct Comparison : Difference {
    Size size;
    int channels = 0;  // that both have, and that were compared
    /// The steps from 0 to 1, such as 255, if both are normalized alike; else 0.
    int levels = 0;
};

/// They are on one device, and of one size.
Comparison compare_textures(const HeldTexture& a, const HeldTexture& b);

/// "3 levels of 255 in G".
std::string describe_largest(const Comparison& comparison);
/// "R, G and B": the channels that differ or, if none does, those that were compared.
std::string describe_channels(const Comparison& comparison);
/// "12 of 4,096 texels differ in R and G, by at most 3 levels of 255 in G (RMS 0.02 levels)".
std::string describe(const Comparison& comparison);

}  // namespace texscope
