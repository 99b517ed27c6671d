// The stages that fetches from pictures and from volumes share. Each is a loop over the lanes
// without branches. A lane that meets something rare, such as a huge coordinate or a NaN to blend,
// is flagged, and goes through the general model afterwards.
#pragma once

#include <algorithm>

#include "core/sampler/texture_unit.h"
#include "device/cpu/texture/lane_loops.h"
#include "device/cpu/texture/warp_fetch.h"

namespace texscope::cpu {

/// For blends of floats and of widened halves, as bits of a float.
constexpr u32 exponent_mask = 0x7f800000;
/// The least power of two that keeps the blends' scales normal.
template <bool Half>
constexpr u32 lowest_power = Half ? 0x38800000 : 0x20000000;
/// Below the largest tap's leading bit.
template <bool Half>
constexpr u32 kept_bits = (Half ? 10 : 23) + 4;

struct alignas(64) AxisLanes {
    i32 index[2][warp_size];  // or border_tap
    i32 fraction[warp_size];
};

/// axis_taps, in 32 bits.
template <bool Linear>
TEXSCOPE_SHARED void locate(const TextureObject& texture, int axis, const Row& at,
                            AxisLanes& __restrict taps, Row& __restrict is_rare) {
    const Sampler& sampler = texture.sampler;
    const bool normalized = sampler.normalized;
    const Address mode = effective_address(
        axis == 0 ? sampler.address_x : (axis == 1 ? sampler.address_y : sampler.address_z),
        normalized);
    const int size = axis == 0 ? texture.width : (axis == 1 ? texture.height : texture.depth);
    const int bits = normalized ? coordinate_bits(texture.geometry, false, axis, texture.width,
                                                  texture.height, texture.depth)
                                : 9;
    const auto scale = static_cast<float>(1 << bits);
    const u32 limit = bits_as<u32>(normalized ? 0x1p7F : 0x1p20F);
    alignas(64) i32 first[warp_size];
    alignas(64) i32 repeat[warp_size];
    TEXSCOPE_EVERY_LANE(lane) {
        const u32 magnitude = at.lane[lane] & 0x7fffffff;
        is_rare.lane[lane] |= magnitude >= limit ? 1 : 0;
        const u32 ordinary = magnitude - 0x00800000 < limit - 0x00800000 ? at.lane[lane] : 0;
        first[lane] =
            static_cast<i32>(__builtin_floorf(__builtin_bit_cast(float, ordinary) * scale));
        repeat[lane] = 0;
    }
    if (normalized) {
        const int cut = bits - 9;
        TEXSCOPE_EVERY_LANE(lane) {
            const i32 fixed = first[lane];
            repeat[lane] = fixed >> bits;
            first[lane] = (fixed >> cut & 511) * size + ((fixed & ((1 << cut) - 1)) * size >> cut);
        }
    }
    TEXSCOPE_EVERY_LANE(lane) {
        const i32 position = first[lane] - (Linear ? 255 : 0);
        first[lane] = position >> 9;
        if (Linear) taps.fraction[lane] = position >> 1 & 255;
    }
    const int last = size - 1;
    const auto clamped = [last](i32 index) __attribute__((always_inline)) {
        const i32 raised = index > 0 ? index : 0;
        return raised < last ? raised : last;
    };
    for (int tap = 0; tap < (Linear ? 2 : 1); ++tap) {
        i32* const index = taps.index[tap];
        if (mode == Address::wrap) {
            TEXSCOPE_EVERY_LANE(lane) {
                const i32 local = first[lane] + tap;
                index[lane] = local < 0 ? last : (local > last ? 0 : local);
            }
        } else if (mode == Address::mirror) {
            TEXSCOPE_EVERY_LANE(lane) {
                const i32 inside = clamped(first[lane] + tap);
                index[lane] = (repeat[lane] & 1) != 0 ? last - inside : inside;
            }
        } else if (mode == Address::border) {
            TEXSCOPE_EVERY_LANE(lane) {
                const i32 far = repeat[lane] * size + first[lane] + tap;
                index[lane] = static_cast<u32>(far) < static_cast<u32>(size) ? far : border_tap;
            }
        } else {
            TEXSCOPE_EVERY_LANE(lane)
            index[lane] = clamped(repeat[lane] * size + first[lane] + tap);
        }
    }
    if (!Linear || mode != Address::clamp) return;
    TEXSCOPE_EVERY_LANE(lane)
    taps.fraction[lane] &= taps.index[0][lane] == taps.index[1][lane] ? 0 : -1;
}

/// Makes rows of a slice into rows of all slices below each other.
TEXSCOPE_SHARED void move_to_slice(const TextureObject& texture, const i32* slice, const i32* row,
                                   i32* stacked) {
    const int height = texture.height;
    TEXSCOPE_EVERY_LANE(lane)
    stacked[lane] = (slice[lane] | row[lane]) < 0 ? border_tap : slice[lane] * height + row[lane];
}

/// load_tap: the stored bits, a channel to a row.
void load_taps(const TextureObject& texture, const i32* column, const i32* row, Row* stored);

/// exact_ratio.
TEXSCOPE_SHARED u32 ratio_bits(i32 numerator, float denominator) {
    return __builtin_bit_cast(u32, static_cast<float>(numerator) / denominator);
}

template <int Count>
struct alignas(64) Taps {
    i32 weight[Count][warp_size];
    Row stored[Count][4];  // by tap, then by channel
};

/// blend_normalized.
template <Numeric Kind, u8 Bytes, int Count>
TEXSCOPE_SHARED void blend_integers(const Taps<Count>& taps, int c, Row& __restrict result) {
    TEXSCOPE_EVERY_LANE(lane) {
        i32 sum = 0;
#pragma GCC unroll 8
        for (int tap = 0; tap < Count; ++tap) {
            const u32 bits = taps.stored[tap][c].lane[lane];
            sum += (Kind == Numeric::snorm ? sign_extend(bits, Bytes) : static_cast<i32>(bits)) *
                   taps.weight[tap][lane];
        }
        result.lane[lane] = ratio_bits(widen_sum({Kind, 1, Bytes}, sum),
                                       Kind == Numeric::snorm ? 32767.0F : 65535.0F);
    }
}

template <int Count>
TEXSCOPE_SHARED void blend_integers(TexelLayout layout, const Taps<Count>& taps, int c,
                                    Row& result) {
    const bool is_narrow = layout.channel_bytes == 1;
    if (layout.is_signed_integer()) {
        is_narrow ? blend_integers<Numeric::snorm, 1>(taps, c, result)
                  : blend_integers<Numeric::snorm, 2>(taps, c, result);
    } else {
        is_narrow ? blend_integers<Numeric::unorm, 1>(taps, c, result)
                  : blend_integers<Numeric::unorm, 2>(taps, c, result);
    }
}

TEXSCOPE_SHARED void clear_missing_channels(TexelLayout layout, Row* results) {
    for (int c = layout.channels; c < 4; ++c) {
        TEXSCOPE_EVERY_LANE(lane) results[c].lane[lane] = 0;
    }
}

/// A linear fetch from a volume that is not sRGB. Returns the lanes that have met something rare.
u32 fetch_volume_blends(const TextureObject& texture, const Row& x, const Row& y, const Row& z,
                        Row* results);

}  // namespace texscope::cpu
