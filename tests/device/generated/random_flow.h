// Kernels that jump and call at random, with what each thread must get if it ran alone.
#pragma once

#include <string>
#include <vector>

#include "model/launch.h"

namespace texscope::test {

struct RandomFlow {
    std::string ptx;
    /// The output of a launch of `random_flow_shape`.
    std::vector<u64> expected;
};

/// The last warp of each block is not full.
constexpr LaunchShape random_flow_shape{{3, 1, 1}, {77, 1, 1}};

/// Its branches depend on the thread, on the block alone, or on both, and may enter loops anywhere.
RandomFlow random_flow(unsigned seed, int steps);

}  // namespace texscope::test
