// A model of the GPU's texture unit, described in docs/texture-unit.md. Host only.
// It is inline so that a caller with a constant layout and filter gets code for just those.
#pragma once

#include "core/sampler/texture_address.h"
#include "core/sampler/texture_blend.h"
#include "core/sampler/texture_border.h"
#include "core/sampler/texture_inner.h"
#include "core/sampler/texture_vector.h"

namespace texscope {

/// Packed rows, top row first. Not owned.
struct TexelRows {
    const u8* texels;
    int width;
    int height;
};

/// The stored bits of tap `tap`; for a border tap, the border colour as the unit stores it.
TEXSCOPE_SHARED Words load_tap(TexelLayout layout, const Sampler& sampler, const TexelRows& rows,
                               const Footprint& taps, int tap) {
    const int x = taps.x.index[tap & 1];
    const int y = taps.y.index[tap >> 1];
    if (x == border_tap || y == border_tap) return border_texel(layout, sampler);
    return load_texel(layout, rows.texels + (i64{y} * rows.width + x) * layout.bytes());
}

/// One channel of a point fetch. Floats pass unchanged, denormals and NaN payloads included.
TEXSCOPE_SHARED u32 point_channel(TexelLayout layout, ReadMode read_mode, u32 bits, int channel) {
    const bool narrow = layout.channel_bytes == 1;
    if (layout.channel_bytes == 4) return bits;
    if (layout.numeric == Numeric::floating) {
        return bits_as<u32>(half_to_float(static_cast<u16>(bits)));
    }
    if (decodes_srgb(layout, read_mode, channel)) return bits_as<u32>(srgb_to_linear(bits));
    if (!layout.is_signed_integer()) {
        if (read_mode == ReadMode::element) return bits;
        return bits_as<u32>(narrow ? exact_ratio(bits, 255) : exact_ratio(bits, 65535));
    }
    const i32 value = sign_extend(bits, layout.channel_bytes);
    if (read_mode == ReadMode::element) return value;
    const float ratio = narrow ? exact_ratio(value, 127) : exact_ratio(value, 32767);
    return bits_as<u32>(ratio < -1 ? -1.0F : ratio);
}

/// What a point fetch returns for a texel with these stored bits.
TEXSCOPE_SHARED Words point_result(TexelLayout layout, ReadMode read_mode, const Words& stored) {
    Words result{};
#pragma GCC unroll 4
    for (int c = 0; c < 4; ++c) {
        if (c < layout.channels)
            result.word[c] = point_channel(layout, read_mode, stored.word[c], c);
    }
    return result;
}

/// One channel of a linear fetch, which always returns floats.
TEXSCOPE_SHARED u32 linear_channel(TexelLayout layout, const Footprint& taps, const TapBits& bits,
                                   int channel) {
    if (layout.numeric == Numeric::floating) return blend_floats(layout, taps, bits);
    return bits_as<u32>(decodes_srgb(layout, ReadMode::normalized, channel)
                            ? blend_srgb(taps, bits)
                            : blend_normalized(layout, taps, bits));
}

namespace detail {

TEXSCOPE_SHARED Words blend_channels(TexelLayout layout, const Footprint& taps,
                                     const lanes::TapLanes& stored) {
    Words result{};
#pragma GCC unroll 4
    for (int c = 0; c < 4; ++c) {
        const TapBits bits{stored[0][c], stored[1][c], stored[2][c], stored[3][c]};
        if (c < layout.channels) result.word[c] = linear_channel(layout, taps, bits, c);
    }
    return result;
}

// The two rare paths are out of line, so that the common one stays in registers.

[[gnu::noinline]] inline lanes::Unsigneds blend_unusual_floats(TexelLayout layout, int a, int b,
                                                               lanes::Unsigneds t0,
                                                               lanes::Unsigneds t1,
                                                               lanes::Unsigneds t2,
                                                               lanes::Unsigneds t3) {
    const Footprint taps = weigh_taps({0, {}, a}, {0, {}, b});
    return bits_as<lanes::Unsigneds>(blend_channels(layout, taps, {t0, t1, t2, t3}));
}

/// Where the taps of a fetch lie in memory, and its two fractions.
struct TapPlaces {
    const u8* texel[4];
    int a, b;
};

/// Border taps point into `border`.
[[gnu::noinline]] inline TapPlaces place_anywhere(TexelLayout layout, const Sampler& sampler,
                                                  TexelRows rows, float x, float y,
                                                  u8 (&border)[16]) {
    const Footprint taps = footprint(sampler, rows.width, rows.height, x, y);
    TapPlaces places{{}, taps.x.fraction, taps.y.fraction};
    bool outside = false;
#pragma GCC unroll 4
    for (int tap = 0; tap < 4; ++tap) {
        const int column = taps.x.index[tap & 1];
        const int row = taps.y.index[tap >> 1];
        const bool inside = column != border_tap && row != border_tap;
        places.texel[tap] =
            inside ? rows.texels + (i64{row} * rows.width + column) * layout.bytes() : border;
        outside |= !inside;
    }
    if (!outside) return places;
    const Words stored = border_texel(layout, sampler);
    for (int c = 0; c < 4; ++c) {
        // Each word's unused high bytes are overwritten by the next channel.
        __builtin_memcpy(border + i64{c} * layout.channel_bytes, &stored.word[c], 4);
    }
    return places;
}

TEXSCOPE_SHARED lanes::Unsigneds point_lanes(TexelLayout layout, ReadMode read_mode,
                                             lanes::Unsigneds stored) {
    if (layout.channel_bytes == 4) return stored;
    if (layout.numeric == Numeric::floating) return lanes::widen_halves(stored);
    if (layout.numeric == Numeric::unorm && read_mode == ReadMode::normalized) {
        const int one = layout.channel_bytes == 1 ? 255 : 65535;
        return bits_as<lanes::Unsigneds>(lanes::exact_ratios(bits_as<lanes::Ints>(stored), one));
    }
    return bits_as<lanes::Unsigneds>(point_result(layout, read_mode, bits_as<Words>(stored)));
}

TEXSCOPE_SHARED lanes::Unsigneds blend_lanes(TexelLayout layout, int a, int b,
                                             const lanes::TapLanes& stored) {
    const lanes::Ints weights = lanes::weigh_lanes(a, b);
    if (layout.numeric == Numeric::unorm || layout.numeric == Numeric::uint)
        return bits_as<lanes::Unsigneds>(lanes::blend_unsigned(layout, weights, stored));
    if (layout.numeric != Numeric::floating) {
        return bits_as<lanes::Unsigneds>(
            blend_channels(layout, weigh_taps({0, {}, a}, {0, {}, b}), stored));
    }
    lanes::Unsigneds result{};
    if (__builtin_expect(lanes::blend_ordinary_floats(layout, weights, stored, result), 1))
        return result;
    return blend_unusual_floats(layout, a, b, stored[0], stored[1], stored[2], stored[3]);
}

}  // namespace detail

/// What a fetch returns, given the stored bits of its taps. A point fetch uses only the first.
TEXSCOPE_SHARED Words blend(TexelLayout layout, const Sampler& sampler, const Footprint& taps,
                            const Words (&stored)[4]) {
    if (sampler.filter == Filter::point) return point_result(layout, sampler.read_mode, stored[0]);
    lanes::TapLanes bits;
    __builtin_memcpy(bits, stored, sizeof bits);
    return detail::blend_channels(layout, taps, bits);
}

/// fetch() with precomputed axes. `filter` is the sampler's, passed separately so that it can be a
/// compile-time constant.
TEXSCOPE_SHARED lanes::Unsigneds fetch_lanes(TexelLayout layout, Filter filter,
                                             const Sampler& sampler, const InnerAxis (&axes)[2],
                                             const TexelRows& rows, float x, float y) {
    const bool linear = filter == Filter::linear;
    InnerTaps across{};
    InnerTaps down{};
    u8 border[16];
    const u8* texel[4];
    if (locate_inner(axes[0], linear, x, across) && locate_inner(axes[1], linear, y, down)) {
        texel[0] = rows.texels + (down.first * rows.width + across.first) * layout.bytes();
        texel[1] = texel[0] + across.step * layout.bytes();
        texel[2] = texel[0] + down.step * rows.width * layout.bytes();
        texel[3] = texel[2] + across.step * layout.bytes();
        // Prefetch the texels that later rows of threads will likely read: the CPU cannot predict
        // them in a rotated or scaled image. The address is an integer because it may be past the
        // end.
        const auto ahead = reinterpret_cast<u64>(texel[0]) + 4 * (texel[2] - texel[0]);
        __builtin_prefetch(reinterpret_cast<const void*>(ahead));
    } else {
        const detail::TapPlaces places =
            detail::place_anywhere(layout, sampler, rows, x, y, border);
#pragma GCC unroll 4
        for (int tap = 0; tap < 4; ++tap) texel[tap] = places.texel[tap];
        across.fraction = places.a;
        down.fraction = places.b;
    }
    const lanes::Unsigneds first = lanes::load_lanes(layout, texel[0]);
    if (!linear) return detail::point_lanes(layout, sampler.read_mode, first);
    return detail::blend_lanes(
        layout, across.fraction, down.fraction,
        {first, lanes::load_lanes(layout, texel[1]), lanes::load_lanes(layout, texel[2]),
         lanes::load_lanes(layout, texel[3])});
}

/// The four words that tex2D returns: blend() of load_tap() over footprint(), but faster.
/// The sampler must be one that CUDA accepts for the layout.
TEXSCOPE_SHARED Words fetch(TexelLayout layout, const Sampler& sampler, const TexelRows& rows,
                            float x, float y) {
    const InnerAxis axes[] = {
        inner_axis(sampler.address_x, sampler.normalized, rows.width, rows.height),
        inner_axis(sampler.address_y, sampler.normalized, rows.height, rows.width)};
    return bits_as<Words>(fetch_lanes(layout, sampler.filter, sampler, axes, rows, x, y));
}

/// The four words that tex2Dgather returns for one channel; zeros if the layout lacks it.
TEXSCOPE_SHARED Words gather(TexelLayout layout, const Sampler& sampler, const TexelRows& rows,
                             float x, float y, int channel) {
    Words result{};
    if (channel < 0 || channel >= layout.channels) return result;
    const Footprint taps = gather_footprint(sampler, rows.width, rows.height, x, y);
    const int order[4] = {2, 3, 1, 0};
    // Each texel goes through the linear filter on its own, so it can differ from a point fetch.
    const Footprint alone{{}, {}, {256, 0, 0, 0}};
    for (int i = 0; i < 4; ++i) {
        const u32 bits = load_tap(layout, sampler, rows, taps, order[i]).word[channel];
        result.word[i] = fetches_floats(layout, sampler.read_mode)
                             ? linear_channel(layout, alone, {bits, 0, 0, 0}, channel)
                             : point_channel(layout, sampler.read_mode, bits, channel);
    }
    return result;
}

}  // namespace texscope
