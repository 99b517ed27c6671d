// What the two classes of CUDA textures share.
#pragma once

#include "device/cuda/cuda_device.h"

namespace texscope::cuda {

cudaChannelFormatDesc channel_description(TexelLayout layout);
cudaTextureDesc texture_description(TexelLayout layout, const Sampler& sampler);
cudaResourceDesc memory_description(u64 address, const MemoryView& view);

/// Throws SystemError.
std::unique_ptr<Object> make_cuda_object(CudaDevice& device, ResourceKind kind,
                                         const cudaResourceDesc& resource, TexelLayout layout,
                                         const View& view);

std::vector<Words> sample_texture(CudaDevice& device, u64 texture, const Shape& shape,
                                  const Sampler& sampler, std::span<const Coordinates> at,
                                  const FetchForm& form);
Difference compare_on_host(Texture& a, Texture& b, int channels);

}  // namespace texscope::cuda
