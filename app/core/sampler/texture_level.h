// Which mipmap level a fetch reads. Levels are counted in 256ths.
#pragma once

#include "core/sampler/texture_array.h"

namespace texscope {

/// After the bias, the clamps and the mipmap filter.
int level_in_256ths(const Sampler& sampler, int levels, float level);

/// The area that gradients span, as a row of samples.
struct GradientFootprint {
    /// Before the bias and the clamps.
    float level = 0;
    /// Its length over its width; 1 without anisotropy.
    float stretch = 1;
    /// Its long side, in the coordinates' units.
    float along_x = 0, along_y = 0;
};

GradientFootprint footprint_of_gradients(const TexelArray& array, const Sampler& sampler,
                                         const Coordinates& at, const Gradients& gradients);

}  // namespace texscope
