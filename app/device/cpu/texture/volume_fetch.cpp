// The eight taps of a linear fetch from a volume: texture_array.cpp, for a warp at once.
#include "device/cpu/texture/warp_taps.h"

namespace texscope::cpu {
namespace {

/// blend_real_slices, unless NaN, infinity, -0, very small numbers or slices far apart could
/// matter.
template <bool Half>
TEXSCOPE_SHARED void blend_real_volume(const Taps<8>& taps, int c, Row& __restrict result,
                                       Row& __restrict is_rare) {
    constexpr u32 widest_gap = 15 << 23;  // at which a double still holds the sum
    constexpr u64 half_step = u64{1} << (Half ? 41 : 28);
    alignas(64) double sums[warp_size] = {};
    Row first_top;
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
            const u32 other = slice == 0 ? top : first_top.lane[lane];
            declined |= top != lowest_power<Half> && other != lowest_power<Half> &&
                                top - other + widest_gap > 2 * widest_gap
                            ? 1
                            : 0;
            first_top.lane[lane] = top;
            const auto scale = __builtin_bit_cast(float, ((254 + kept_bits<Half>) << 23) - top);
            double sum = 0;
#pragma GCC unroll 4
            for (int tap = 0; tap < 4; ++tap) {
                const i32 weight = taps.weight[4 * slice + tap][lane];
                const float value =
                    __builtin_bit_cast(float, weight > 0 && declined == 0 ? bits_at(tap, lane) : 0);
                sum += static_cast<double>(static_cast<i32>(value * scale)) * weight;
            }
            sums[lane] += sum * __builtin_bit_cast(float, top - ((kept_bits<Half> + 8) << 23));
            is_rare.lane[lane] |= declined;
        }
    }
    TEXSCOPE_EVERY_LANE(lane) {
        // Ties go away from zero.
        const u64 rounded =
            (__builtin_bit_cast(u64, sums[lane]) + half_step) & ~(2 * half_step - 1);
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
    locate<true>(texture, texture.sampler.address_x, texture.width, x, across, is_rare);
    locate<true>(texture, texture.sampler.address_y, texture.height, y, down, is_rare);
    locate<true>(texture, texture.sampler.address_z, texture.depth, z, deep, is_rare);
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
            const int right = (weight * across.fraction[lane] + 128) >> 8;
            const int upper_left = ((weight - right) * (256 - down.fraction[lane]) + 128) >> 8;
            const int lower_right = (right * down.fraction[lane] + 128) >> 8;
            taps.weight[first][lane] = upper_left;
            taps.weight[first + 1][lane] = right - lower_right;
            taps.weight[first + 2][lane] = weight - right - upper_left;
            taps.weight[first + 3][lane] = lower_right;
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
