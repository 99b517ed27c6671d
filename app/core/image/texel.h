// How one texel is stored. Shared with kernels: see portable.h.
#pragma once

#include "core/portable.h"

namespace texscope {

enum class Numeric : u8 { unorm, snorm, srgb, floating, uint, sint };

struct TexelLayout {
    Numeric numeric;
    u8 channels;       // 1, 2 or 4
    u8 channel_bytes;  // 1, 2 or 4

    TEXSCOPE_SHARED constexpr int bytes() const { return channels * channel_bytes; }
    TEXSCOPE_SHARED constexpr bool is_signed_integer() const {
        return numeric == Numeric::snorm || numeric == Numeric::sint;
    }
};

/// Four channels, one to a word: stored bits (zero-extended), or the words that a fetch returns.
struct Words {
    u32 word[4];
};

/// The stored bits of the texel at `texel`. Channels that the layout lacks are 0.
TEXSCOPE_SHARED Words load_texel(TexelLayout layout, const u8* texel) {
    Words stored{};
    for (int c = 0; c < layout.channels; ++c) {
        const u8* p = texel + static_cast<i64>(c) * layout.channel_bytes;
        stored.word[c] = p[0];
        if (layout.channel_bytes >= 2) stored.word[c] |= u32{p[1]} << 8;
        if (layout.channel_bytes == 4) stored.word[c] |= u32{p[2]} << 16 | u32{p[3]} << 24;
    }
    return stored;
}

TEXSCOPE_SHARED i32 sign_extend(u32 bits, int bytes) {
    const int unused = 32 - 8 * bytes;
    return static_cast<i32>(bits << unused) >> unused;
}

/// The number that a channel's stored bits stand for, exactly. sRGB is not decoded.
TEXSCOPE_SHARED double channel_value(TexelLayout layout, u32 bits) {
    const bool narrow = layout.channel_bytes == 1;
    switch (layout.numeric) {
        case Numeric::unorm:
        case Numeric::srgb: return bits / (narrow ? 255.0 : 65535.0);
        case Numeric::snorm: {
            const double value =
                sign_extend(bits, layout.channel_bytes) / (narrow ? 127.0 : 32767.0);
            return value < -1 ? -1 : value;
        }
        case Numeric::floating:
            return layout.channel_bytes == 2 ? half_to_float(static_cast<u16>(bits))
                                             : bits_as<float>(bits);
        case Numeric::uint: return bits;
        case Numeric::sint: return sign_extend(bits, layout.channel_bytes);
    }
    return 0;
}

}  // namespace texscope
