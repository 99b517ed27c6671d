// A model of the GPU's texture unit, described in docs/texture-unit.md. Host only.
#pragma once

#include "core/sampler/texture_address.h"
#include "core/sampler/texture_blend.h"
#include "core/sampler/texture_border.h"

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

/// What a fetch returns, given the stored bits of its taps. A point fetch uses only the first.
TEXSCOPE_SHARED Words blend(TexelLayout layout, const Sampler& sampler, const Footprint& taps,
                            const Words (&stored)[4]) {
    if (sampler.filter == Filter::point) return point_result(layout, sampler.read_mode, stored[0]);
    Words result{};
    for (int c = 0; c < layout.channels; ++c) {
        const TapBits bits{stored[0].word[c], stored[1].word[c], stored[2].word[c],
                           stored[3].word[c]};
        result.word[c] = linear_channel(layout, taps, bits, c);
    }
    return result;
}

/// The four words that tex2D returns. The sampler must be one that CUDA accepts for the layout.
inline Words fetch(TexelLayout layout, const Sampler& sampler, const TexelRows& rows, float x,
                   float y) {
    const Footprint taps = footprint(sampler, rows.width, rows.height, x, y);
    Words stored[4] = {};
    for (int tap = 0; tap < (sampler.filter == Filter::point ? 1 : 4); ++tap)
        stored[tap] = load_tap(layout, sampler, rows, taps, tap);
    return blend(layout, sampler, taps, stored);
}

/// The taps in the order in which tex2Dgather returns them.
constexpr int gather_order[4] = {2, 3, 1, 0};

/// A gathered texel goes through the linear filter on its own, so it can differ from a point fetch.
inline u32 gathered_channel(TexelLayout layout, ReadMode read_mode, u32 bits, int channel) {
    const Footprint alone{{}, {}, {256, 0, 0, 0}};
    return fetches_floats(layout, read_mode)
               ? linear_channel(layout, alone, {bits, 0, 0, 0}, channel)
               : point_channel(layout, read_mode, bits, channel);
}

}  // namespace texscope
