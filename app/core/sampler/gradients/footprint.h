// The area that a fetch's gradients span.
#pragma once

#include "core/sampler/texture_array.h"

namespace texscope {

/// Lengths are base-2 logarithms in 256ths, as levels are.
struct GradientFootprint {
    /// Its width in texels: the level before the bias and the clamps.
    int level = 0;
    /// Its length over its width; 0 without anisotropy.
    int stretch = 0;
    /// Of its long side along x and y, in 64ths; zeros without anisotropy.
    std::array<int, 2> direction{};
};

/// `sampler` is an effective one.
GradientFootprint footprint_of_gradients(const TexelArray& array, const Sampler& sampler,
                                         const Coordinates& at, const Gradients& gradients);

}  // namespace texscope
