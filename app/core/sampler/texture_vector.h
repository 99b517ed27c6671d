// The common cases of a fetch, with the four channels in one vector register.
// For the host and for CPU kernels.
// texture_blend.h has the same arithmetic one channel at a time, and is the one to read first.
#pragma once

#include "core/sampler/texture_address.h"

namespace texscope::lanes {

using Ints = i32 __attribute__((vector_size(16)));
using Unsigneds = u32 __attribute__((vector_size(16)));
using Floats = float __attribute__((vector_size(16)));

/// The stored bits of the four taps, a channel to a lane.
using TapLanes = Unsigneds[4];

/// load_texel in one load.
TEXSCOPE_SHARED Unsigneds load_lanes(TexelLayout layout, const u8* texel) {
    using Bytes = u8 __attribute__((vector_size(16)));
    using Shorts = u16 __attribute__((vector_size(16)));
    using Longs = u64 __attribute__((vector_size(16)));
    Unsigneds lanes{};
    if (layout.bytes() == 16) {
        __builtin_memcpy(&lanes, texel, 16);
        return lanes;
    }
    u64 packed = 0;
    __builtin_memcpy(&packed, texel, layout.bytes());
    auto bytes = bits_as<Bytes>(Longs{packed, 0});
    if (layout.channel_bytes == 4) return bits_as<Unsigneds>(bytes);
    if (layout.channel_bytes == 1) {
        bytes = __builtin_shufflevector(bytes, Bytes{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6,
                                        22, 7, 23);
    }
    return bits_as<Unsigneds>(
        __builtin_shufflevector(bits_as<Shorts>(bytes), Shorts{}, 0, 8, 1, 9, 2, 10, 3, 11));
}

TEXSCOPE_SHARED bool any_lane(Ints mask) {
    using Longs = u64 __attribute__((vector_size(16)));
    return (bits_as<Longs>(mask)[0] | bits_as<Longs>(mask)[1]) != 0;
}

/// exact_ratio on each lane.
TEXSCOPE_SHARED Floats exact_ratios(Ints numerators, i32 denominator) {
    return __builtin_convertvector(numerators, Floats) / static_cast<float>(denominator);
}

/// half_to_float on each lane.
TEXSCOPE_SHARED Unsigneds widen_halves(Unsigneds halves) {
    const auto magnitude = bits_as<Ints>(halves & 0x7fff);
    const Ints bias = (magnitude >= 0x7c00) & 0x38000000;
    const auto denormal = bits_as<Ints>(__builtin_convertvector(magnitude, Floats) * 0x1p-24F);
    const Ints wide = magnitude < 0x0400 ? denormal : (magnitude << 13) + 0x38000000 + bias;
    return bits_as<Unsigneds>(wide) | (halves & 0x8000) << 16;
}

/// weigh_taps, a tap to a lane.
TEXSCOPE_SHARED Ints weigh_lanes(int a, int b) {
    const int both = (a * b + 128) >> 8;
    return Ints{256 - a - b + both, a - both, b - both, both};
}

/// The same as blend_normalized on each channel of an unsigned format.
TEXSCOPE_SHARED Floats blend_unsigned(TexelLayout layout, Ints weights, const TapLanes& stored) {
    // Multiply as floats: 24 bits keep this exact, and baseline x86-64 lacks a 32-bit vector
    // multiply.
    const Floats factors = __builtin_convertvector(weights, Floats);
    const auto term = [&](int tap) __attribute__((always_inline)) {
        return __builtin_convertvector(bits_as<Ints>(stored[tap]), Floats) * factors[tap];
    };
    const Floats sum = (term(0) + term(1)) + (term(2) + term(3));
    const Ints whole = __builtin_convertvector(sum, Ints);
    return exact_ratios(((layout.channel_bytes == 1 ? (whole << 8) + whole : whole) + 128) >> 8,
                        65535);
}

/// The same as blend_floats on each channel. Returns false, having done nothing useful,
/// where NaN, infinity, -0 or very small numbers could matter.
TEXSCOPE_SHARED bool blend_ordinary_floats(TexelLayout layout, Ints weights, const TapLanes& stored,
                                           Unsigneds& result) {
    using Doubles = double __attribute__((vector_size(32)));
    const bool half = layout.channel_bytes == 2;
    const i32 lowest = half ? 0x38800000 : 0x20000000;  // so that the scales below stay normal

    const Ints weighted = weights > 0;
    Floats value[4];
    Floats top = bits_as<Floats>(Ints{} + lowest);  // the largest power of two that has a weight
    Ints declined{};
#pragma GCC unroll 4
    for (int tap = 0; tap < 4; ++tap) {
        auto bits = bits_as<Ints>(stored[tap]);
        if (half) {
            const Ints zero = bits == 0;
            declined |= ((bits & 0x7c00) == 0) & ~zero;
            bits = ((bits & 0x8000) << 16 | (((bits & 0x7fff) << 13) + 0x38000000)) & ~zero;
        }
        declined |= (bits & 0x7f800000) == (half ? 0x47800000 : 0x7f800000);
        value[tap] = bits_as<Floats>(bits & weighted[tap]);
        const auto power = bits_as<Floats>(bits & weighted[tap] & 0x7f800000);
        top = power > top ? power : top;
    }
    const Ints all_zero = (stored[0] | stored[1] | stored[2] | stored[3]) == 0;
    if (any_lane(declined | ((bits_as<Ints>(top) == lowest) & ~all_zero))) return false;

    // Multiplying by a power of two aligns the taps, and the conversion cuts them towards zero.
    const u32 kept_bits = (half ? 10 : 23) + 4;
    const auto scale = bits_as<Floats>(((254 + kept_bits) << 23) - bits_as<Unsigneds>(top));
    const auto step = bits_as<Floats>(bits_as<Unsigneds>(top) - ((kept_bits + 8) << 23));
    const Floats narrow_weights = __builtin_convertvector(weights, Floats);
    const Doubles wide_weights = __builtin_convertvector(weights, Doubles);
    Floats narrow_sum{};  // exact for halves, which need 23 bits
    Doubles wide_sum{};   // exact for floats, which need 36
#pragma GCC unroll 4
    for (int tap = 0; tap < 4; ++tap) {
        const Ints count = __builtin_convertvector(value[tap] * scale, Ints);
        narrow_sum += __builtin_convertvector(count, Floats) * narrow_weights[tap];
        wide_sum += __builtin_convertvector(count, Doubles) * wide_weights[tap];
    }
    if (!half) {
        // The factor changes the sum by less than one step, so it only rounds ties away from zero.
        result =
            bits_as<Unsigneds>(__builtin_convertvector(wide_sum * (1 + 0x1p-45), Floats) * step);
        return true;
    }
    const auto exact = bits_as<Ints>(narrow_sum * step);
    const Ints denormal = ((exact & 0x7fffffff) < lowest) & (exact != 0);
    result = bits_as<Unsigneds>((exact + 0x1000) & ~0x1fff);
    return !any_lane(denormal);
}

}  // namespace texscope::lanes
