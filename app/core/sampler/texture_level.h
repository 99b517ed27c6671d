// Which mipmap level a fetch reads. Levels are counted in 256ths.
#pragma once

#include "core/sampler/sampler.h"

namespace texscope {

/// What the unit makes of maxAnisotropy: 1, 2, 4, 6, 8, 10, 12 or 16.
int most_samples(const Sampler& sampler);

/// After the bias, the clamps and the mipmap filter.
int level_in_256ths(const Sampler& sampler, int levels, float level);

}  // namespace texscope
