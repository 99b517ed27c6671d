// How the border colour becomes a texel of the texture's own format. Host only.
#pragma once

#include "core/sampler/sampler.h"
#include "core/sampler/texture_srgb.h"

namespace texscope {

/// Whether this channel goes through the sRGB table. Alpha never does.
TEXSCOPE_SHARED bool decodes_srgb(TexelLayout layout, ReadMode read_mode, int channel) {
    return layout.numeric == Numeric::srgb && read_mode == ReadMode::normalized && channel < 3;
}

/// Rounds towards zero, so that no finite colour becomes infinite. NaN stays NaN.
inline u32 half_border(float colour) {
    const u32 sign = bits_as<u32>(colour) >> 16 & 0x8000U;
    const u32 magnitude = bits_as<u32>(colour) & 0x7fffffffU;
    if (magnitude >= 0x7f800000U) {
        const u32 payload = magnitude >> 13 & 0x3ffU;
        return sign | 0x7c00U | (payload == 0 && magnitude != 0x7f800000U ? 1 : payload);
    }
    if (magnitude >= 0x47800000U) return sign | 0x7bffU;
    if (magnitude >= 0x38800000U) return sign | (magnitude - 0x38000000U) >> 13;
    return sign | static_cast<u32>(bits_as<float>(magnitude) * 0x1p24F);
}

/// `magnitude` as a multiple of 1 / (2^bits - 1). The unit keeps only four more bits than that
/// before it rounds, and rounds a tie down. NaN and negative numbers give 0.
inline u32 normalized_border(float magnitude, int bits) {
    const float limited = magnitude > 0 ? (magnitude < 1 ? magnitude : 1) : 0;
    const auto fixed = static_cast<u32>(limited * static_cast<float>(16 << bits));
    return (fixed - (fixed >> bits) + 7) >> 4;
}

/// The border colour as the bits that a texel of this layout would store. Where a fetch returns
/// integers, these are the low bits of the float's own pattern: 1.0 reads as 0x3f800000, or as 0.
inline Words border_texel(TexelLayout layout, const Sampler& sampler) {
    const int bits = 8 * layout.channel_bytes;
    Words stored{};
    for (int c = 0; c < layout.channels; ++c) {
        const float colour = sampler.border[c];
        u32 word = 0;
        if (bits == 32 || !fetches_floats(layout, sampler.read_mode)) {
            word = bits_as<u32>(colour);
        } else if (layout.numeric == Numeric::floating) {
            word = half_border(colour);
        } else if (decodes_srgb(layout, sampler.read_mode, c)) {
            word = srgb_border_code(colour);
        } else if (layout.is_signed_integer()) {
            word = normalized_border(colour, bits - 1) - normalized_border(-colour, bits - 1);
        } else {
            word = normalized_border(colour, bits);
        }
        stored.word[c] = word & ~0U >> (32 - bits);
    }
    return stored;
}

}  // namespace texscope
