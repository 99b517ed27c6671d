// The texture unit's model for a whole warp at once. core/sampler has it for one fetch, and is the
// one to read first: the two give the same bits.
#pragma once

#include "core/sampler/texture_array.h"
#include "device/cpu/abi.h"

namespace texscope::cpu {

/// A texture object or a surface object. A handle is its place in the device's table, and a free
/// place has no texels.
struct TextureObject : TexelArray {
    Sampler sampler;
};

constexpr u32 most_objects = 4096;

/// Fills four rows with what tex2D returns from a packed picture. Other lanes than `lanes` get
/// anything.
void fetch_for_warp(const TextureObject& texture, const Row& x, const Row& y, u32 lanes,
                    Row* results);

/// The same from a volume or 2D layers with one level. `z` has floats, or the layers.
void fetch_from_slices(const TextureObject& texture, const Row& x, const Row& y, const Row& z,
                       u32 lanes, Row* results);

}  // namespace texscope::cpu
