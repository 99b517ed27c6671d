// CUDA arrays, with their levels.
#pragma once

#include "runtime/driver/memory.h"

namespace texscope::runtime {

struct Array {
    CUDA_ARRAY3D_DESCRIPTOR description{};
    /// With the device's addresses.
    TexelArray texels;
    std::shared_ptr<Block> block;
    /// For a mipmapped array.
    std::vector<CUarray> levels;

    u64 row_bytes() const { return u64{1} * texels.width * texels.layout.bytes(); }
};

/// Mipmapped arrays are among them, under the same kind of handle.
Handles<Array, CUarray>& arrays();

/// Throws Failure for what CUDA refuses.
TexelLayout layout_of(CUarray_format format, unsigned channels);
/// With `levels` of 0 it is no mipmapped array. No context owns it.
CUarray make_array(const CUDA_ARRAY3D_DESCRIPTOR& description, unsigned levels);
/// One layer or face of a level, as an array of its own on the same texels.
CUarray make_layer(const Array& level, unsigned layer);
void destroy_array(CUarray handle);

// In objects.cpp. These give the handle, and throw Failure.
u64 make_texture_object(const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC& sampler);
u64 make_surface_object(const CUDA_RESOURCE_DESC& resource);

}  // namespace texscope::runtime
