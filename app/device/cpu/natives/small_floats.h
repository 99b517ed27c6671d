// Conversions between doubles and the floats that are narrower.
#pragma once

#include "device/cpu/natives/natives.h"

namespace texscope::cpu {

/// Exact, but that every NaN becomes the GPU's one.
float widen_small_float(u32 bits, SmallFloat format);
u32 narrow_to_small_float(double value, const NarrowOptions& options);

}  // namespace texscope::cpu
