// CUDA's descriptors as the model's types, for the recorder and for texscope's own CUDA.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <optional>

#include "core/sampler/sampler.h"

namespace texscope {

/// Nothing for a format whose texels cannot be read one by one.
std::optional<TexelLayout> texel_of_array_format(CUarray_format format, unsigned channels);
Sampler sampler_of(const cudaTextureDesc& from);
Sampler sampler_of(const CUDA_TEXTURE_DESC& from, const std::optional<TexelLayout>& texel);

}  // namespace texscope
