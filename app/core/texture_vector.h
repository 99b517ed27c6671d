// The common case of a float blend, with the four channels in one vector register. Host only.
#pragma once

#include "core/texture_address.h"

namespace texscope {

/// The same as blend_floats on each channel. Declines, by returning false, if it
/// meets NaN, infinity, -0 or a very small number.
TEXSCOPE_SHARED bool blend_ordinary_floats(TexelLayout layout, const Footprint& taps,
                                           const Words (&stored)[4], Words& result) {
    using Ints = i32 __attribute__((vector_size(16)));
    using Unsigneds = u32 __attribute__((vector_size(16)));
    using Floats = float __attribute__((vector_size(16)));
    using Doubles = double __attribute__((vector_size(32)));
    const bool half = layout.channel_bytes == 2;
    const i32 lowest = half ? 0x38800000 : 0x20000000;  // so that the scales below stay normal

    Floats value[4];
    Floats top = bits_as<Floats>(Ints{} + lowest);
    Ints declined{};
#pragma GCC unroll 4
    for (int tap = 0; tap < 4; ++tap) {
        const u32(&word)[4] = stored[tap].word;
        Unsigneds bits{word[0], word[1], word[2], word[3]};
        const auto nonzero = bits_as<Unsigneds>(bits != 0);
        if (half)
            bits = ((bits & 0x8000U) << 16 | (((bits & 0x7fffU) << 13) + 0x38000000U)) & nonzero;
        const auto power = bits_as<Ints>(bits & 0x7f800000U);
        declined |= (power == (half ? 0x47800000 : 0x7f800000)) |
                    ((power < lowest) & bits_as<Ints>(nonzero));
        const i32 weighted = taps.weight[tap] != 0 ? -1 : 0;
        value[tap] = bits_as<Floats>(bits_as<Ints>(bits) & weighted);
        const auto candidate = bits_as<Floats>(power & weighted);
        top = candidate > top ? candidate : top;
    }
    if ((declined[0] | declined[1] | declined[2] | declined[3]) != 0) return false;

    // Multiplying by a power of two aligns the taps, and the conversion cuts them towards zero.
    const u32 kept_bits = (half ? 10 : 23) + 4;
    const auto scale = bits_as<Floats>(((254 + kept_bits) << 23) - bits_as<Unsigneds>(top));
    const auto step = bits_as<Floats>(bits_as<Unsigneds>(top) - ((kept_bits + 8) << 23));
    Floats narrow_sum{};  // exact for halves, which need 23 bits
    Doubles wide_sum{};   // exact for floats, which need 36
#pragma GCC unroll 4
    for (int tap = 0; tap < 4; ++tap) {
        const Ints count = __builtin_convertvector(value[tap] * scale, Ints);
        narrow_sum += __builtin_convertvector(count, Floats) * static_cast<float>(taps.weight[tap]);
        wide_sum += __builtin_convertvector(count, Doubles) * static_cast<double>(taps.weight[tap]);
    }
    if (!half) {
        // The nudge is less than one step: all it does is to send ties away from zero.
        result = bits_as<Words>(__builtin_convertvector(wide_sum * (1 + 0x1p-45), Floats) * step);
        return true;
    }
    const auto exact = bits_as<Ints>(narrow_sum * step);
    const Ints denormal = ((exact & 0x7fffffff) < lowest) & (exact != 0);
    result = bits_as<Words>((exact + 0x1000) & ~0x1fff);
    return (denormal[0] | denormal[1] | denormal[2] | denormal[3]) == 0;
}

}  // namespace texscope
