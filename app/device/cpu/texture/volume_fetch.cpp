// The eight taps of a linear fetch from a volume: texture_array.cpp, for a warp at once.
#include "device/cpu/texture/warp_taps.h"

namespace texscope::cpu {
namespace {

/// blend_real_slices, unless NaN, infinity, -0 or very small numbers could matter.
template <bool Half>
TEXSCOPE_SHARED void blend_real_volume(const Taps<8>& taps, int c, Row& __restrict result,
                                       Row& __restrict is_rare) {
    constexpr u32 exponent_group = 0x7e000000;
    constexpr u64 half_step = u64{1} << (Half ? 41 : 28);
    alignas(64) double sums[2][warp_size];
    Row tops[2];
    for (int slice = 0; slice < 2; ++slice) {
        const auto bits_at = [&](int tap, int lane) __attribute__((always_inline)) {
            const u32 stored = taps.stored[4 * slice + tap][c].lane[lane];
            return Half ? widen_half(stored) : stored;
        };
        TEXSCOPE_EVERY_LANE(lane) {
            u32 top = lowest_power<Half>;
            u32 any = 0;
            u32 declined = 0;
#pragma GCC unroll 4
            for (int tap = 0; tap < 4; ++tap) {
                const u32 weighted =
                    taps.weight[4 * slice + tap][lane] > 0 ? bits_at(tap, lane) : 0;
                top = (weighted & exponent_mask) > top ? weighted & exponent_mask : top;
                any |= weighted;
                declined |= (bits_at(tap, lane) & exponent_mask) == exponent_mask ? 1 : 0;
            }
            declined |= top == lowest_power<Half> ? any : 0;
            top = top < exponent_mask ? top : lowest_power<Half>;
            tops[slice].lane[lane] = top;
            const auto scale = __builtin_bit_cast(float, ((254 + kept_bits<Half>) << 23) - top);
            double sum = 0;
#pragma GCC unroll 4
            for (int tap = 0; tap < 4; ++tap) {
                const i32 weight = taps.weight[4 * slice + tap][lane];
                const float value =
                    __builtin_bit_cast(float, weight > 0 && declined == 0 ? bits_at(tap, lane) : 0);
                sum += static_cast<double>(static_cast<i32>(value * scale)) * weight;
            }
            sums[slice][lane] =
                sum * __builtin_bit_cast(float, top - ((kept_bits<Half> + 8) << 23));
            is_rare.lane[lane] |= declined;
        }
    }
    TEXSCOPE_EVERY_LANE(lane) {
        const u32 top =
            tops[0].lane[lane] > tops[1].lane[lane] ? tops[0].lane[lane] : tops[1].lane[lane];
        const u64 exponent = ((top & exponent_group) >> 23) + (1023 - 127 - kept_bits<Half> - 8);
        const auto floored = [&](int slice) __attribute__((always_inline)) {
            const double steps =
                sums[slice][lane] * __builtin_bit_cast(double, (2046 - exponent) << 52);
            const double nearest = steps + 0x1.8p52 - 0x1.8p52;
            return nearest - (nearest > steps ? 1.0 : 0.0);
        };
        const double sum = (floored(0) + floored(1)) * __builtin_bit_cast(double, exponent << 52);
        // Ties go away from zero.
        const u64 rounded = (__builtin_bit_cast(u64, sum) + half_step) & ~(2 * half_step - 1);
        const auto bits =
            __builtin_bit_cast(u32, static_cast<float>(__builtin_bit_cast(double, rounded)));
        is_rare.lane[lane] |= (bits & 0x7fffffff) <= lowest_power<Half> ? bits : 0;
        result.lane[lane] = bits;
    }
}

TEXSCOPE_VECTOR_CODE u32 blend_volume(const TextureObject& texture, const Row& x, const Row& y,
                                      const Row& z, Row* __restrict results) {
    Row is_rare{};
    AxisLanes across;
    AxisLanes down;
    AxisLanes deep;
    locate<true>(texture, 0, x, across, is_rare);
    locate<true>(texture, 1, y, down, is_rare);
    locate<true>(texture, 2, z, deep, is_rare);
    Taps<8> taps;
    for (int tap = 0; tap < 8; tap += 2) {
        alignas(64) i32 rows[warp_size];
        move_to_slice(texture, deep.index[tap >> 2], down.index[tap >> 1 & 1], rows);
        load_taps(texture, across.index[0], rows, taps.stored[tap]);
        load_taps(texture, across.index[1], rows, taps.stored[tap + 1]);
    }
    for (int first = 0; first < 8; first += 4) {
        TEXSCOPE_EVERY_LANE(lane) {
            const int weight = first == 0 ? 256 - deep.fraction[lane] : deep.fraction[lane];
            const Footprint split = split_weight(weight, {.fraction = across.fraction[lane]},
                                                 {.fraction = down.fraction[lane]});
#pragma GCC unroll 4
            for (int tap = 0; tap < 4; ++tap) taps.weight[first + tap][lane] = split.weight[tap];
        }
    }
    const TexelLayout layout = texture.layout;
    for (int c = 0; c < layout.channels; ++c) {
        if (layout.numeric != Numeric::floating) {
            blend_integers(layout, taps, c, results[c]);
        } else {
            layout.channel_bytes == 2 ? blend_real_volume<true>(taps, c, results[c], is_rare)
                                      : blend_real_volume<false>(taps, c, results[c], is_rare);
        }
    }
    clear_missing_channels(layout, results);
    return lanes_flagged(is_rare);
}

}  // namespace

u32 fetch_volume_blends(const TextureObject& texture, const Row& x, const Row& y, const Row& z,
                        Row* results) {
    return blend_volume(texture, x, y, z, results);
}

}  // namespace texscope::cpu
