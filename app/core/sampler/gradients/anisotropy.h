// Anisotropic filtering: the row of samples that a fetch takes in each level.
#pragma once

#include <vector>

#include "core/sampler/gradients/footprint.h"

namespace texscope {

struct RowSample {
    int level = 0;
    /// From the fetch's place along x and y, in 128ths of the level's texels.
    std::array<int, 2> offset{};
    /// In 256ths, halved so many times.
    int weight = 0;
    int halvings = 0;
};

/// In the order in which the unit adds them. `sampler` is an effective one.
std::vector<RowSample> samples_along(const GradientFootprint& area, const Sampler& sampler,
                                     int levels);

}  // namespace texscope
