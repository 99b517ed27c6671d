// A kernel's accesses to texels: their types, and what is recorded of them for the viewer.
// Shared with kernels: see portable.h.
#pragma once

#include "core/sampler/sampler.h"

namespace texscope {

constexpr u32 no_thread = ~0U;

/// Bits of a texel's mark, for the overlays.
enum Mark : u8 { mark_unwritten = 1, mark_conflict = 2, mark_hazard = 4 };

/// A read and a write go to a surface; the last three go through a pointer.
enum class AccessKind : u8 { fetch, gather, read, write, load, store, atomic };

struct TracedAccess {
    AccessKind kind;
    u32 site;
    int texture;
    u32 type;  // see pack_type
    u32 x, y;  // float bits for fetches; bytes and rows for surfaces; x is a pointer's offset
    u32 z, layer;
    float level;  // NaN if gradients give it
    u8 value[16];
};

constexpr int history_writers = 8;
constexpr int history_accesses = 512;

struct HistoryRecord {
    u32 writer_count;  // both counts may exceed their capacity
    u32 access_count;
    u32 writer_threads[history_writers];
    u32 writer_sites[history_writers];
    TracedAccess accesses[history_accesses];
};

/// The texels that a launch left unwritten, and the box around those that it wrote.
struct Coverage {
    u64 unwritten = 0;
    u64 first_unwritten = ~u64{0};                                     // row-major index
    int left = 0x7fffffff, top = 0x7fffffff, right = -1, bottom = -1;  // inclusive

    TEXSCOPE_SHARED void add(int x, int y, int width, bool written) {
        if (written) {
            merge({0, ~u64{0}, x, y, x, y});
        } else {
            merge({1, static_cast<u64>(y) * width + x});
        }
    }

    TEXSCOPE_SHARED void merge(const Coverage& other) {
        unwritten += other.unwritten;
        first_unwritten =
            other.first_unwritten < first_unwritten ? other.first_unwritten : first_unwritten;
        left = other.left < left ? other.left : left;
        top = other.top < top ? other.top : top;
        right = other.right > right ? other.right : right;
        bottom = other.bottom > bottom ? other.bottom : bottom;
    }
};

/// The C++ type of an access, as one word. Its numeric is floating, uint or sint.
TEXSCOPE_SHARED constexpr u32 pack_type(TexelLayout type) {
    return static_cast<u32>(type.numeric) << 16 | u32{type.channels} << 8 | type.channel_bytes;
}

TEXSCOPE_SHARED constexpr TexelLayout unpack_type(u32 word) {
    return {static_cast<Numeric>(word >> 16), static_cast<u8>(word >> 8), static_cast<u8>(word)};
}

/// Whether `type` is the texel's own type, or unsigned words that cover whole texels.
TEXSCOPE_SHARED bool suits_storage(TexelLayout type, TexelLayout texel) {
    if (type.numeric == Numeric::uint) {
        return type.bytes() % texel.bytes() == 0 && type.channel_bytes >= texel.channel_bytes;
    }
    const bool same_kind = type.numeric == Numeric::floating ? texel.numeric == Numeric::floating
                                                             : texel.is_signed_integer();
    return same_kind && type.channels == texel.channels &&
           type.channel_bytes == texel.channel_bytes;
}

/// A normalized coordinate this large is most likely a texel coordinate used by mistake.
TEXSCOPE_SHARED float far_coordinate(int size) {
    return static_cast<float>(size < 6 ? 3 : size / 2);
}

/// The one type that is right for fetching from this texture.
TEXSCOPE_SHARED TexelLayout fetch_type_of(TexelLayout texel, ReadMode read_mode) {
    if (fetches_floats(texel, read_mode)) return {Numeric::floating, texel.channels, 4};
    return {texel.is_signed_integer() ? Numeric::sint : Numeric::uint, texel.channels,
            texel.channel_bytes};
}

}  // namespace texscope
