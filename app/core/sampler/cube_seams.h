// A linear fetch from a seamless cubemap, whose taps reach into the neighbouring faces.
#pragma once

#include "core/sampler/gradients/anisotropy.h"

namespace texscope {

/// `at` is on a face, and its layer counts faces.
SliceTaps seamless_slice(const TexelArray& array, const Sampler& sampler, const Coordinates& at,
                         const RowSample& sample);

}  // namespace texscope
