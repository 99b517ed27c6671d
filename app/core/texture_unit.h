// A model of the GPU's texture unit, described in docs/texture-unit.md.
#pragma once

#include "core/texture_address.h"

namespace texscope {

/// Packed rows, top row first. Not owned.
struct TexelRows {
    const u8* texels;
    int width;
    int height;
};

/// The border colour as the bits that a texel of this layout would store.
TEXSCOPE_SHARED Words border_texel(TexelLayout layout, const Sampler& sampler) {
    Words stored{};
    for (int c = 0; c < layout.channels; ++c) {
        const float value = sampler.border[c];
        const u32 mask = ~0U >> (32 - 8 * layout.channel_bytes);
        if (layout.numeric == Numeric::floating) {
            stored.word[c] = layout.channel_bytes == 2 ? float_to_half(value) : bits_as<u32>(value);
        } else if (sampler.read_mode == ReadMode::element) {
            stored.word[c] = bits_as<u32>(value) & mask;
        } else {
            const double low = layout.is_signed_integer() ? -1 : 0;
            const double limited = value > low ? (value < 1 ? value : 1.0) : low;
            const u32 one = layout.is_signed_integer() ? mask >> 1 : mask;
            stored.word[c] = static_cast<u32>(floor_to_integer(limited * one + 0.5)) & mask;
        }
    }
    return stored;
}

/// The stored bits of tap `tap`; for a border tap, the border colour as the unit stores it.
TEXSCOPE_SHARED Words load_tap(TexelLayout layout, const Sampler& sampler, const TexelRows& rows,
                               const Footprint& taps, int tap) {
    const int x = taps.x.index[tap & 1];
    const int y = taps.y.index[tap >> 1];
    if (x == border_tap || y == border_tap) return border_texel(layout, sampler);
    return load_texel(layout, rows.texels + (i64{y} * rows.width + x) * layout.bytes());
}

/// What a point fetch returns for a texel with these stored bits.
TEXSCOPE_SHARED Words point_result(TexelLayout layout, ReadMode read_mode, const Words& stored) {
    Words result{};
    for (int c = 0; c < layout.channels; ++c) {
        const u32 bits = stored.word[c];
        if (layout.numeric == Numeric::floating && layout.channel_bytes == 4) {
            result.word[c] = bits;
        } else if (fetches_floats(layout, read_mode)) {
            TexelLayout as = layout;
            if (as.numeric == Numeric::uint) as.numeric = Numeric::unorm;
            if (as.numeric == Numeric::sint) as.numeric = Numeric::snorm;
            result.word[c] = bits_as<u32>(static_cast<float>(channel_value(as, bits)));
        } else {
            result.word[c] =
                layout.is_signed_integer() ? sign_extend(bits, layout.channel_bytes) : bits;
        }
    }
    return result;
}

/// What a fetch returns, given the stored bits of its taps. A point fetch uses only the first.
TEXSCOPE_SHARED Words blend(TexelLayout layout, const Sampler& sampler, const Footprint& taps,
                            const Words (&stored)[4]) {
    if (sampler.filter == Filter::point) return point_result(layout, sampler.read_mode, stored[0]);
    double sum[4] = {};
    for (int tap = 0; tap < 4; ++tap) {
        const Words value = point_result(layout, sampler.read_mode, stored[tap]);
        for (int c = 0; c < 4; ++c)
            sum[c] += double{bits_as<float>(value.word[c])} * taps.weight[tap];
    }
    Words result{};
    for (int c = 0; c < 4; ++c) result.word[c] = bits_as<u32>(static_cast<float>(sum[c] / 256));
    return result;
}

/// The four words that tex2D returns. The sampler must be one that CUDA accepts for the layout.
TEXSCOPE_SHARED Words fetch(TexelLayout layout, const Sampler& sampler, const TexelRows& rows,
                            float x, float y) {
    const Footprint taps = footprint(sampler, rows.width, rows.height, x, y);
    if (sampler.filter == Filter::point) {
        return point_result(layout, sampler.read_mode, load_tap(layout, sampler, rows, taps, 0));
    }
    Words stored[4];
    for (int tap = 0; tap < 4; ++tap) stored[tap] = load_tap(layout, sampler, rows, taps, tap);
    return blend(layout, sampler, taps, stored);
}

/// The four words that tex2Dgather returns for one channel.
TEXSCOPE_SHARED Words gather(TexelLayout layout, const Sampler& sampler, const TexelRows& rows,
                             float x, float y, int channel) {
    const Footprint taps = gather_footprint(sampler, rows.width, rows.height, x, y);
    const int order[4] = {2, 3, 1, 0};
    Words result{};
    for (int i = 0; i < 4; ++i) {
        const Words stored = load_tap(layout, sampler, rows, taps, order[i]);
        result.word[i] = point_result(layout, sampler.read_mode, stored).word[channel];
    }
    return result;
}

}  // namespace texscope
