// A fast locate_taps for adjacent taps inside the texture. Everything that depends only on the
// sampler and the size is precomputed. For the host and for CPU kernels.
#pragma once

#include "core/sampler/texture_address.h"

namespace texscope {

/// A coordinate lies `((floor(coordinate * scale) & kept) * factor) >> shift` 512ths of a texel
/// into its repeat of the texture.
struct InnerAxis {
    float scale;
    u32 shift;
    i64 kept;
    i64 factor;
    i64 mirrors;   // the bit, before `kept` drops it, that is set in a mirrored repeat
    int last;      // index of the last texel
    u32 far_edge;  // the far edge's coordinate, as float bits
};

TEXSCOPE_SHARED InnerAxis inner_axis(Address mode, bool normalized, int size, int other_size) {
    if (!normalized) return {512, 0, -1, 1, 0, size - 1, bits_as<u32>(static_cast<float>(size))};
    const u32 bits = normalized_fraction_bits(size > other_size ? size : other_size);
    const i64 one = i64{1} << bits;
    const bool repeats = mode == Address::wrap || mode == Address::mirror;
    return {static_cast<float>(one),           bits - 9, repeats ? one - 1 : -1, size,
            mode == Address::mirror ? one : 0, size - 1, bits_as<u32>(1.0F)};
}

/// Whether the coordinate is from +0 up to the far edge. As an integer, a float that is negative or
/// NaN is larger than any positive one.
TEXSCOPE_SHARED bool is_inside(const InnerAxis& axis, float at) {
    return bits_as<u32>(at) < axis.far_edge;
}

struct InnerTaps {
    i64 first;
    i64 step;  // offset to the second tap: -1 in a mirrored repeat
    int fraction;
};

/// Returns false where locate_taps is needed: at edges, and for huge or denormal coordinates.
TEXSCOPE_SHARED bool locate_inner(const InnerAxis& axis, bool linear, float at, InnerTaps& taps) {
    const u32 doubled = bits_as<u32>(at) << 1;                  // drops the sign
    const bool ordinary = doubled - 0x01000000U < 0x92000000U;  // 2^-126 to 2^20
    if (__builtin_expect(!ordinary, 0) && doubled != 0) return false;
    const auto fixed = static_cast<i64>(__builtin_floorf(at * axis.scale));
    const i64 position = (((fixed & axis.kept) * axis.factor) >> axis.shift) - (linear ? 255 : 0);
    taps = {position >> 9, 1, static_cast<int>(position >> 1 & 255)};
    const u64 places = static_cast<u32>(axis.last) + (linear ? 0 : 1);
    if (__builtin_expect(static_cast<u64>(taps.first) >= places, 0)) return false;
    if ((fixed & axis.mirrors) != 0) taps = {axis.last - taps.first, -1, taps.fraction};
    return true;
}

}  // namespace texscope
