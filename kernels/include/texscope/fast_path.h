// The quick test that an access has nothing to report. It is inlined at every site, so it is short,
// and the compiler hoists most of it out of loops. An access that fails it goes to slow_path.h.
#pragma once

#include "texscope/slow_path.h"

namespace texscope {

/// Searches only the first three textures. If none has the handle, the caller's own handle test
/// fails.
template <u64 WatchedTexture::*Handle>
TEXSCOPE_INLINE const WatchedTexture& likely_texture(u64 handle) {
    const WatchedTexture* const textures = launch_state().textures;
    return textures[textures[0].*Handle == handle ? 0 : (textures[1].*Handle == handle ? 1 : 2)];
}

/// A sum of finite floats can also overflow, which only sends the access to the slow path.
template <int Channels>
TEXSCOPE_INLINE bool sum_is_finite(const Words& value) {
    float sum = bits_as<float>(value.word[0]);
    for (int c = 1; c < Channels; ++c) sum += bits_as<float>(value.word[c]);
    return fabsf(sum) <= 3.402823466e38F;
}

template <u32 Type>
TEXSCOPE_INLINE bool passes_fetch(u32 site, u64 handle, float x, float y, const Words& value) {
    constexpr TexelLayout type = unpack_type(Type);
    const WatchedTexture& watched = likely_texture<&WatchedTexture::texture_handle>(handle);
    const FastPath& known = watched.fast_path;
    // Bits are only ever set, so a stale cached value at worst takes the slow path.
    const u32 seen = __ldg(&pointer_to<SiteRecord>(launch_state().sites)[site].seen);
    const bool is_settled = (watched.texture_handle == handle) & (known.fetch_type == Type) &
                            ((~seen & known.settled) == 0) & !is_traced();
    return is_settled & (fabsf(x) < known.far_x) & (fabsf(y) < known.far_y) &
           (type.numeric != Numeric::floating || sum_is_finite<type.channels>(value));
}

template <u32 Type>
struct PlainSurfaceAccess {
    static constexpr u32 bytes = unpack_type(Type).bytes();

    TEXSCOPE_INLINE PlainSurfaceAccess(u64 handle, int x_bytes, int row)
        : watched(likely_texture<&WatchedTexture::surface_handle>(handle)),
          x(static_cast<u32>(x_bytes) / bytes),
          y(row),
          is_one_texel((watched.surface_handle == handle) &
                       ((watched.fast_path.surface_types & type_bit(unpack_type(Type))) != 0) &
                       (x_bytes % bytes == 0) & (x < static_cast<u32>(watched.width)) &
                       (y < static_cast<u32>(watched.height)) & !is_traced()) {}

    TEXSCOPE_INLINE bool is_finite(const Words& value) const {
        const FastPath& known = watched.fast_path;
        u32 carries = 0;
        for (u32 i = 0; i < (bytes + 3) / 4; ++i)
            carries |= (value.word[i] & known.exponents) + known.exponent_ones;
        return (carries & known.carries) == 0;
    }

    /// Returns whether it was a write of the thread's own texel, which is then recorded.
    TEXSCOPE_INLINE bool note_own_write(u32 site, const Words& value) const {
        const LaunchState& state = launch_state();
        const FastPath& known = watched.fast_path;
        const bool is_own = (x == blockIdx.x * blockDim.x + threadIdx.x) &
                            (y == blockIdx.y * blockDim.y + threadIdx.y);
        const bool is_watched = (x == state.watched_x) & (y == state.watched_y);
        if (!(is_one_texel & is_own & !is_watched & (known.own_writes != 0) & is_finite(value)))
            return false;
        pointer_to<u32>(known.own_writes)[u64{y} * known.own_pitch + x] =
            own_stamp(site, hash_of<bytes>(value));
        return true;
    }

    const WatchedTexture& watched;
    u32 x, y;  // in texels
    bool is_one_texel;
};

}  // namespace texscope
