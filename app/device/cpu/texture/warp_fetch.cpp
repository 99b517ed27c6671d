#include "device/cpu/texture/warp_fetch.h"

#include <utility>

#include "device/cpu/texture/warp_taps.h"

namespace texscope::cpu {
namespace {

/// The stored bits of the texels with these numbers, a channel to a row.
TEXSCOPE_SHARED void load_texels(const TextureObject& texture, Row& numbers,
                                 Row* __restrict stored) {
    const TexelLayout layout = texture.layout;
    // A texture has at most 4 GiB.
    const int shift = std::countr_zero(static_cast<u32>(layout.bytes()));
    TEXSCOPE_EVERY_LANE(lane) numbers.lane[lane] <<= shift;
    gather_lanes(layout.bytes(), stored, reinterpret_cast<u64>(texture.texels), numbers.lane);
    if (layout.channel_bytes == 1) {
        TEXSCOPE_EVERY_LANE(lane) {
            const u32 word = stored[0].lane[lane];
            for (int c = 0; c < 4; ++c) stored[c].lane[lane] = word >> 8 * c & 0xff;
        }
    }
    for (int word = layout.channels / 2 - 1; layout.channel_bytes == 2 && word >= 0; --word) {
        TEXSCOPE_EVERY_LANE(lane) {
            const u32 pair = stored[word].lane[lane];
            stored[2 * word].lane[lane] = pair & 0xffff;
            stored[2 * word + 1].lane[lane] = pair >> 16;
        }
    }
}

TEXSCOPE_VECTOR_CODE void load_tap_rows(const TextureObject& texture, const i32* column,
                                        const i32* row, Row* __restrict stored) {
    const TexelLayout layout = texture.layout;
    const int width = texture.width;
    Row numbers;
    TEXSCOPE_EVERY_LANE(lane)
    numbers.lane[lane] = (column[lane] | row[lane]) < 0 ? 0 : row[lane] * width + column[lane];
    load_texels(texture, numbers, stored);
    if (texture.sampler.address_x != Address::border &&
        texture.sampler.address_y != Address::border &&
        texture.sampler.address_z != Address::border)
        return;
    const Words border = border_texel(layout, texture.sampler);
    for (int c = 0; c < layout.channels; ++c) {
        TEXSCOPE_EVERY_LANE(lane)
        stored[c].lane[lane] =
            (column[lane] | row[lane]) < 0 ? border.word[c] : stored[c].lane[lane];
    }
}

/// ratio_bits(byte, 255) without a division, which is slow. The quotient's bits repeat the byte.
TEXSCOPE_SHARED u32 byte_ratio_bits(u32 byte) {
    const auto value = static_cast<float>(static_cast<i32>(byte));
    return __builtin_bit_cast(u32, value * 0x1.01p-8F + value * 0x1.010102p-24F);
}

/// point_channel, in place.
TEXSCOPE_SHARED void convert_point(TexelLayout layout, ReadMode read_mode, int channel, Row& bits) {
    const int unused = layout.is_signed_integer() ? 32 - 8 * layout.channel_bytes : 0;
    const i32 one = (1 << (8 * layout.channel_bytes - (unused > 0 ? 1 : 0))) - 1;
    if (layout.numeric == Numeric::floating) {
        TEXSCOPE_EVERY_LANE(lane) bits.lane[lane] = widen_half(bits.lane[lane]);
    } else if (decodes_srgb(layout, read_mode, channel)) {
        for (u32& code : bits.lane) code = bits_as<u32>(srgb_to_linear(code));
    } else if (read_mode == ReadMode::element) {
        TEXSCOPE_EVERY_LANE(lane)
        bits.lane[lane] = static_cast<i32>(bits.lane[lane] << unused) >> unused;
    } else {
        TEXSCOPE_EVERY_LANE(lane) {
            const i32 value = static_cast<i32>(bits.lane[lane] << unused) >> unused;
            bits.lane[lane] = ratio_bits(value > -one ? value : -one, static_cast<float>(one));
        }
    }
}

/// blend_floats, unless NaN, infinity, -0 or very small numbers could matter.
template <bool Half>
TEXSCOPE_SHARED void blend_reals(const Taps<4>& taps, int c, Row& __restrict result,
                                 Row& __restrict is_rare) {
    using Sum = std::conditional_t<Half, float, double>;  // exact: halves need 23 bits, floats 36
    const auto bits_at = [&](int tap, int lane) __attribute__((always_inline)) {
        return Half ? widen_half(taps.stored[tap][c].lane[lane]) : taps.stored[tap][c].lane[lane];
    };
    TEXSCOPE_EVERY_LANE(lane) {
        u32 top = lowest_power<Half>;  // the largest power of two that has a weight
        u32 any = 0;
        u32 declined = 0;
#pragma GCC unroll 4
        for (int tap = 0; tap < 4; ++tap) {
            const u32 bits = bits_at(tap, lane);
            const u32 power = taps.weight[tap][lane] > 0 ? bits & exponent_mask : 0;
            top = power > top ? power : top;
            any |= bits;
            declined |= (bits & exponent_mask) == exponent_mask ? 1 : 0;
        }
        declined |= top == lowest_power<Half> ? any : 0;
        // Multiplying by a power of two aligns the taps, and the conversion cuts them towards zero.
        top = top < exponent_mask ? top : lowest_power<Half>;
        const auto scale = __builtin_bit_cast(float, ((254 + kept_bits<Half>) << 23) - top);
        const auto step = __builtin_bit_cast(float, top - ((kept_bits<Half> + 8) << 23));
        Sum sum = 0;
#pragma GCC unroll 4
        for (int tap = 0; tap < 4; ++tap) {
            const u32 bits = taps.weight[tap][lane] > 0 ? bits_at(tap, lane) : 0;
            const float value = __builtin_bit_cast(float, declined != 0 ? 0 : bits);
            sum += static_cast<Sum>(static_cast<i32>(value * scale)) *
                   static_cast<Sum>(taps.weight[tap][lane]);
        }
        // The factor changes the sum by less than one step, so it only rounds ties away from zero.
        const auto exact = __builtin_bit_cast(
            u32, static_cast<float>(Half ? sum : sum * static_cast<Sum>(1 + 0x1p-45)) * step);
        if (Half) declined |= (exact & 0x7fffffff) < lowest_power<Half> ? exact : 0;
        result.lane[lane] = Half ? (exact + 0x1000) & ~0x1fffU : exact;
        is_rare.lane[lane] |= declined;
    }
}

TEXSCOPE_SHARED void blend_srgb_codes(const Taps<4>& taps, int c, u32 lanes, Row& result) {
    for_each_lane(lanes, [&](int lane) {
        Footprint weights{};
        TapBits bits;
        for (int tap = 0; tap < 4; ++tap) {
            weights.weight[tap] = taps.weight[tap][lane];
            bits[tap] = taps.stored[tap][c].lane[lane];
        }
        result.lane[lane] = bits_as<u32>(blend_srgb(weights, bits));
    });
}

/// For a coordinate from +0 up to the far edge, no address mode matters.
TEXSCOPE_SHARED bool number_inner_texels(const TextureObject& texture, const Row& x, const Row& y,
                                         Row& __restrict numbers) {
    if (texture.sampler.normalized) return false;
    // As an integer, a float that is negative or NaN is larger than any positive one.
    const u32 right = bits_as<u32>(static_cast<float>(texture.width));
    const u32 bottom = bits_as<u32>(static_cast<float>(texture.height));
    u32 is_outside = 0;
    TEXSCOPE_EVERY_LANE(lane)
    is_outside |= (x.lane[lane] >= right ? 1U : 0U) | (y.lane[lane] >= bottom ? 1U : 0U);
    if (is_outside != 0) return false;
    const int width = texture.width;
    TEXSCOPE_EVERY_LANE(lane)
    numbers.lane[lane] = static_cast<i32>(__builtin_bit_cast(float, y.lane[lane])) * width +
                         static_cast<i32>(__builtin_bit_cast(float, x.lane[lane]));
    return true;
}

/// The processor cannot foresee the texels of a turned or scaled picture. The next warps are likely
/// to go on as this one did from the last.
TEXSCOPE_SHARED void prefetch_ahead(const TextureObject& texture, const i32* column,
                                    const i32* row) {
    thread_local constinit u64 last_first = 0;
    const i64 bytes = texture.layout.bytes();
    const auto address = [&](int lane) {
        return reinterpret_cast<u64>(texture.texels) +
               (i64{row[lane]} * texture.width + column[lane]) * bytes;
    };
    const u64 step = address(0) - std::exchange(last_first, address(0));
    for (int lane = 0; lane < warp_size; ++lane)
        __builtin_prefetch(reinterpret_cast<const void*>(address(lane) + 2 * step));
}

/// These two return the lanes that have met something rare. `slice` is null for a lone picture.
TEXSCOPE_VECTOR_CODE u32 fetch_points(const TextureObject& texture, const Row& x, const Row& y,
                                      const i32* slice, Row* __restrict results) {
    u32 rare_lanes = 0;
    if (Row numbers; slice == nullptr && number_inner_texels(texture, x, y, numbers)) {
        load_texels(texture, numbers, results);
    } else {
        Row is_rare{};
        AxisLanes across;
        AxisLanes down;
        locate<false>(texture, 0, x, across, is_rare);
        locate<false>(texture, 1, y, down, is_rare);
        if (slice != nullptr) move_to_slice(texture, slice, down.index[0], down.index[0]);
        load_tap_rows(texture, across.index[0], down.index[0], results);
        rare_lanes = lanes_flagged(is_rare);
    }
    const TexelLayout layout = texture.layout;
    const ReadMode read_mode = texture.sampler.read_mode;
    if (layout.channel_bytes == 1 && layout.channels == 4 && layout.numeric == Numeric::unorm &&
        read_mode == ReadMode::normalized) {
        for (int c = 0; c < 4; ++c) {
            TEXSCOPE_EVERY_LANE(lane)
            results[c].lane[lane] = byte_ratio_bits(results[c].lane[lane]);
        }
        return rare_lanes;
    }
    for (int c = 0; layout.channel_bytes < 4 && c < layout.channels; ++c)
        convert_point(layout, read_mode, c, results[c]);
    clear_missing_channels(layout, results);
    return rare_lanes;
}

TEXSCOPE_VECTOR_CODE u32 fetch_blends(const TextureObject& texture, const Row& x, const Row& y,
                                      const i32* slice, u32 lanes, Row* __restrict results) {
    Row is_rare{};
    AxisLanes across;
    AxisLanes down;
    locate<true>(texture, 0, x, across, is_rare);
    locate<true>(texture, 1, y, down, is_rare);
    for (int tap = 0; slice != nullptr && tap < 2; ++tap)
        move_to_slice(texture, slice, down.index[tap], down.index[tap]);
    prefetch_ahead(texture, across.index[1], down.index[1]);
    Taps<4> taps;
    for (int tap = 0; tap < 4; ++tap)
        load_tap_rows(texture, across.index[tap & 1], down.index[tap >> 1], taps.stored[tap]);
    TEXSCOPE_EVERY_LANE(lane) {
        const int a = across.fraction[lane];
        const int b = down.fraction[lane];
        const int both = (a * b + 128) >> 8;
        taps.weight[0][lane] = 256 - a - b + both;
        taps.weight[1][lane] = a - both;
        taps.weight[2][lane] = b - both;
        taps.weight[3][lane] = both;
    }
    const TexelLayout layout = texture.layout;

    for (int c = 0; c < layout.channels; ++c) {
        if (layout.numeric == Numeric::floating) {
            layout.channel_bytes == 2 ? blend_reals<true>(taps, c, results[c], is_rare)
                                      : blend_reals<false>(taps, c, results[c], is_rare);
        } else if (decodes_srgb(layout, ReadMode::normalized, c)) {
            blend_srgb_codes(taps, c, lanes, results[c]);
        } else {
            blend_integers(layout, taps, c, results[c]);
        }
    }
    clear_missing_channels(layout, results);
    return lanes_flagged(is_rare);
}

__attribute__((noinline, cold)) void fetch_rare_lanes(const TextureObject& texture, const Row& x,
                                                      const Row& y, const Row& z, u32 lanes,
                                                      Row* results) {
    for_each_lane(lanes, [&](int lane) {
        const Words words = fetch(texture, texture.sampler,
                                  {bits_as<float>(x.lane[lane]), bits_as<float>(y.lane[lane]),
                                   bits_as<float>(z.lane[lane]), static_cast<int>(z.lane[lane])});
        for (int c = 0; c < 4; ++c) results[c].lane[lane] = words.word[c];
    });
}

TEXSCOPE_VECTOR_CODE u32 locate_slices(const TextureObject& texture, const Row& z,
                                       AxisLanes& slices) {
    Row is_rare{};
    if (texture.geometry == Geometry::volume) {
        locate<false>(texture, 2, z, slices, is_rare);
    } else {
        const u32 last = texture.depth - 1;
        TEXSCOPE_EVERY_LANE(lane)
        slices.index[0][lane] = static_cast<i32>(z.lane[lane] < last ? z.lane[lane] : last);
    }
    return lanes_flagged(is_rare);
}

}  // namespace

void load_taps(const TextureObject& texture, const i32* column, const i32* row, Row* stored) {
    load_tap_rows(texture, column, row, stored);
}

void fetch_for_warp(const TextureObject& texture, const Row& x, const Row& y, u32 lanes,
                    Row* results) {
    const u32 rare_lanes = texture.sampler.filter == Filter::point
                               ? fetch_points(texture, x, y, nullptr, results)
                               : fetch_blends(texture, x, y, nullptr, lanes, results);
    if ((lanes & rare_lanes) != 0) fetch_rare_lanes(texture, x, y, y, lanes & rare_lanes, results);
}

void fetch_from_slices(const TextureObject& texture, const Row& x, const Row& y, const Row& z,
                       u32 lanes, Row* results) {
    const bool is_linear = texture.sampler.filter == Filter::linear;
    u32 rare_lanes = all_lanes;
    if (AxisLanes slices; !is_linear || texture.geometry != Geometry::volume) {
        rare_lanes = locate_slices(texture, z, slices);
        rare_lanes |= is_linear ? fetch_blends(texture, x, y, slices.index[0], lanes, results)
                                : fetch_points(texture, x, y, slices.index[0], results);
    } else if (texture.layout.numeric != Numeric::srgb) {
        rare_lanes = fetch_volume_blends(texture, x, y, z, results);
    }
    fetch_rare_lanes(texture, x, y, z, lanes & rare_lanes, results);
}

}  // namespace texscope::cpu
