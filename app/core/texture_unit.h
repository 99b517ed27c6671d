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

/// The stored bits of tap `tap`; for a border tap, the border colour as the unit stores it.
TEXSCOPE_SHARED Words load_tap(TexelLayout layout, const Sampler& sampler, const TexelRows& rows,
                               const Footprint& taps, int tap) {
    const int x = taps.x.index[tap & 1];
    const int y = taps.y.index[tap >> 1];
    (void)sampler;
    if (x == border_tap || y == border_tap) return {};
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
            result.word[c] = layout.is_signed_integer() ? sign_extend(bits, layout.channel_bytes) : bits;
        }
    }
    return result;
}

/// The four words that tex2D returns. The sampler must be one that CUDA accepts for the layout.
TEXSCOPE_SHARED Words fetch(TexelLayout layout, const Sampler& sampler, const TexelRows& rows,
                            float x, float y) {
    const Footprint taps = footprint(sampler, rows.width, rows.height, x, y);
    if (sampler.filter == Filter::point) {
        return point_result(layout, sampler.read_mode, load_tap(layout, sampler, rows, taps, 0));
    }
    double sum[4] = {};
    for (int tap = 0; tap < 4; ++tap) {
        const Words value = point_result(layout, sampler.read_mode, load_tap(layout, sampler, rows, taps, tap));
        for (int c = 0; c < 4; ++c) sum[c] += double{bits_as<float>(value.word[c])} * taps.weight[tap];
    }
    Words result{};
    for (int c = 0; c < 4; ++c) result.word[c] = bits_as<u32>(static_cast<float>(sum[c] / 256));
    return result;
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
