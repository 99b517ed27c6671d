// The second half of the texture unit: one channel of a linear fetch. Host only.
// No result depends on how the compiler contracts floating-point arithmetic.
#pragma once

#include "core/sampler/texture_address.h"
#include "core/sampler/texture_srgb.h"

namespace texscope {

/// One channel's stored bits in each of the four taps.
using TapBits = u32[4];

/// The float nearest to numerator / denominator, for up to 16 bits. Such a quotient is never close
/// enough to a rounding boundary for the reciprocal's error to matter.
TEXSCOPE_SHARED float exact_ratio(i32 numerator, i32 denominator) {
    return static_cast<float>(numerator * (1.0 / denominator));
}

/// The taps' integers times their weights.
TEXSCOPE_SHARED i32 weighted_sum(TexelLayout layout, const Footprint& taps, const TapBits& bits) {
    const auto term = [&](int tap) __attribute__((always_inline)) {
        const i32 value = layout.is_signed_integer() ? sign_extend(bits[tap], layout.channel_bytes)
                                                     : static_cast<i32>(bits[tap]);
        return value * taps.weight[tap];
    };
    return term(0) + term(1) + term(2) + term(3);
}

/// A weighted sum as a 16-bit normalized number: in 65535ths, or in 32767ths if signed. The sum is
/// in 256ths that are halved `finer` times.
TEXSCOPE_SHARED i32 widen_sum(TexelLayout layout, i32 sum, int finer = 0) {
    const bool narrow = layout.channel_bytes == 1;
    if (!layout.is_signed_integer())
        return ((narrow ? sum * 257 : sum) + (128 << finer)) >> (8 + finer);
    // The unit's approximation of sum * 32767 / (127 * 256).
    const i32 wide =
        narrow ? (sum * (8 >> finer) + (sum >> (4 + finer)) + (sum >> (12 + finer)) + 4) >> 3
               : (sum + (128 << finer)) >> (8 + finer);
    return wide < -32767 ? -32767 : wide;
}

TEXSCOPE_SHARED float normalized_sum(TexelLayout layout, i32 sum, int finer = 0) {
    const i32 wide = widen_sum(layout, sum, finer);
    return layout.is_signed_integer() ? exact_ratio(wide, 32767) : exact_ratio(wide, 65535);
}

TEXSCOPE_SHARED float blend_normalized(TexelLayout layout, const Footprint& taps,
                                       const TapBits& bits) {
    return normalized_sum(layout, weighted_sum(layout, taps, bits));
}

/// count * 2^exponent.
struct Scaled {
    i64 count;
    int exponent;

    TEXSCOPE_SHARED double value() const {
        return static_cast<double>(count) *
               bits_as<double>(static_cast<u64>(1023 + exponent) << 52);
    }
};

/// A finite tap as the adder takes it. Floats get four guard bits, sRGB none. Denormal floats
/// count as zero; denormal halves are kept.
TEXSCOPE_SHARED Scaled unpack_tap(TexelLayout layout, u32 bits) {
    if (layout.numeric == Numeric::srgb) {
        return {srgb_decoded[bits] & 255, (srgb_decoded[bits] >> 8) - 19};
    }
    const bool half = layout.channel_bytes == 2;
    const int stored_bits = half ? 10 : 23;
    const int exponent = static_cast<int>(bits >> stored_bits & (half ? 31 : 255));
    const i64 fraction = bits & ((1U << stored_bits) - 1);
    const i64 count = (exponent != 0 ? fraction + (1 << stored_bits) : (half ? fraction : 0)) * 16;
    return {bits >> (half ? 15 : 31) != 0 ? -count : count,
            (exponent != 0 ? exponent : 1) - (half ? 15 : 127) - stored_bits - 4};
}

/// Finite taps as multiples of a common step, which is set by the largest tap with nonzero weight.
struct AlignedTaps {
    i64 count[4];  // truncated towards zero; 0 if the tap's weight is 0
    int exponent;  // of the step
    Scaled sum;    // weighted, and not yet rounded
};

TEXSCOPE_SHARED AlignedTaps align_taps(TexelLayout layout, const Footprint& taps,
                                       const TapBits& bits) {
    Scaled value[4];
    AlignedTaps aligned{{}, -200, {}};
#pragma GCC unroll 4
    for (int tap = 0; tap < 4; ++tap) {
        value[tap] = taps.weight[tap] != 0 ? unpack_tap(layout, bits[tap]) : Scaled{0, -200};
        if (value[tap].exponent > aligned.exponent) aligned.exponent = value[tap].exponent;
    }
#pragma GCC unroll 4
    for (int tap = 0; tap < 4; ++tap) {
        const int gap = aligned.exponent - value[tap].exponent;
        const int shift = gap < 32 ? gap : 32;
        const i64 count = value[tap].count;
        aligned.count[tap] = count < 0 ? -(-count >> shift) : count >> shift;
        aligned.sum.count += aligned.count[tap] * taps.weight[tap];
    }
    aligned.sum.exponent = aligned.exponent - 8;
    return aligned;
}

/// Rounds to a half's or a float's precision, ties away from zero. A float that is then denormal
/// becomes a zero of its sign.
TEXSCOPE_SHARED float round_sum(Scaled sum, bool half) {
    if (sum.count == 0) return 0;
    const i64 magnitude = sum.count < 0 ? -sum.count : sum.count;
    int dropped = 64 - __builtin_clzll(magnitude) - (half ? 11 : 24);
    const int finest = half ? -24 : -149;  // the spacing of denormals
    if (sum.exponent + dropped < finest) dropped = finest - sum.exponent;
    if (dropped < 0) dropped = 0;
    const i64 kept = (2 * magnitude + (i64{1} << dropped)) >> (dropped + 1);
    const double rounded = Scaled{kept, sum.exponent + dropped}.value();
    const float result = rounded < 0x1p-126 ? 0 : static_cast<float>(rounded);
    return sum.count < 0 ? -result : result;
}

TEXSCOPE_SHARED float blend_srgb(const Footprint& taps, const TapBits& bits) {
    return round_sum(align_taps({Numeric::srgb, 4, 1}, taps, bits).sum, true);
}

/// Whether the texture unit uses this tap. It does even if the weight rounded to 0, unless the
/// fetch lies exactly on the other column or row.
TEXSCOPE_SHARED bool tap_takes_part(const Footprint& taps, int tap) {
    return ((tap & 1) == 0 || taps.x.fraction != 0) && (tap < 2 || taps.y.fraction != 0);
}

/// NaN, infinities and -0, which decide a blend of floats without its sum.
struct SpecialTaps {
    bool above = false;
    bool below = false;
    bool negative_zeros = true;

    void add(TexelLayout layout, const Footprint& taps, const TapBits& bits,
             bool all_take_part = false) {
        const bool half = layout.channel_bytes == 2;
        const u32 sign = half ? 0x8000U : 0x80000000U;
        const u32 infinity = half ? 0x7c00U : 0x7f800000U;
        const u32 smallest = half ? 1 : 0x00800000U;
        for (int tap = 0; tap < 4; ++tap) {
            if (!all_take_part && !tap_takes_part(taps, tap)) continue;
            const u32 magnitude = bits[tap] & ~sign;
            above |= magnitude > infinity || bits[tap] == infinity;
            below |= magnitude > infinity || bits[tap] == (sign | infinity);
            negative_zeros &= (bits[tap] & sign) != 0 && magnitude < smallest;
        }
    }
    bool decide() const { return above || below || negative_zeros; }
    u32 result(bool half) const {
        if (above && below) return half ? 0x7fffe000U : 0x7fffffffU;
        if (above || below) return above ? 0x7f800000U : 0xff800000U;
        return 0x80000000U;
    }
};

/// Returns the result as float bits.
inline u32 blend_floats(TexelLayout layout, const Footprint& taps, const TapBits& bits) {
    const bool half = layout.channel_bytes == 2;
    SpecialTaps special;
    special.add(layout, taps, bits);
    if (special.decide()) return special.result(half);
    return bits_as<u32>(round_sum(align_taps(layout, taps, bits).sum, half));
}

}  // namespace texscope
