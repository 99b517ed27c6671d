// The checks on a surface access.
#pragma once

#include "core/surface_address.h"
#include "texscope/value_checks.h"

namespace texscope {

/// -1 for a handle that texscope did not bind.
TEXSCOPE_INLINE int surface_with(u64 handle) {
    const LaunchState& state = launch_state();
    for (int i = 0; i < state.texture_count; ++i) {
        if (state.textures[i].surface_handle == handle) return i;
    }
    return -1;
}

TEXSCOPE_RARE void report_surface(u32 site, Check check, int texture, u32 type, int x, int y) {
    // A misaligned x most likely counts texels already.
    const int texel_x = check == Check::misaligned
                            ? x
                            : x >> (__ffs(launch_state().textures[texture].layout.bytes()) - 1);
    record_hit(
        site, check,
        {thread_number(), texture, texel_x, y, {type, static_cast<u32>(x), static_cast<u32>(y)}});
}

/// One access to a bound surface, and the texels that it covers.
template <u32 Type>
struct SurfaceAccess {
    static constexpr int bytes = unpack_type(Type).bytes();

    u32 site;
    int texture;
    int x, y;  // x in bytes

    TEXSCOPE_INLINE const WatchedTexture& watched() const {
        return launch_state().textures[texture];
    }
    TEXSCOPE_INLINE int texel_shift() const { return __ffs(watched().layout.bytes()) - 1; }
    TEXSCOPE_INLINE TexelPlace first_texel() const { return {texture, x >> texel_shift(), y}; }
    TEXSCOPE_INLINE int last_texel_x() const { return (x + bytes - 1) >> texel_shift(); }

    /// Reports what is wrong, and returns whether the access reaches a texel without faulting.
    TEXSCOPE_INLINE bool admit(Boundary mode) {
        const TexelLayout layout = watched().layout;
        if (!suits_storage(unpack_type(Type), layout))
            report_surface(site, Check::surface_type, texture, Type, x, y);
        const SurfaceOutcome outcome = place_surface_access(
            x, y, bytes, watched().width * layout.bytes(), watched().height, mode);
        if (outcome == SurfaceOutcome::inside) return true;
        if (outcome == SurfaceOutcome::misaligned)
            report_surface(site, Check::misaligned, texture, Type, x, y);
        if (outcome == SurfaceOutcome::trapped)
            report_surface(site, Check::out_of_bounds, texture, Type, x, y);
        return false;
    }

    TEXSCOPE_INLINE bool holds_non_finite(const Words& value) const {
        return watched().layout.numeric == Numeric::floating &&
               has_non_finite<bytes>(value, watched().layout.channel_bytes == 2);
    }

    TEXSCOPE_INLINE void after_read(const Words& value) const {
        if (holds_non_finite(value)) note_non_finite_read();
        if (watched().readers != 0) {
            for (TexelPlace at = first_texel(); at.x <= last_texel_x(); ++at.x) note_read(site, at);
        }
        if (is_traced()) trace_access(AccessKind::read, site, texture, Type, x, y, value);
    }

    TEXSCOPE_INLINE void before_write(const Words& value) const {
        if (holds_non_finite(value)) note_non_finite_write(site, first_texel(), value);
        u32 hash = 0;
        for (int i = 0; i < (bytes + 3) / 4; ++i) {
            hash = (hash ^ value.word[i]) * 0x9e3779b1U;
            hash = (hash ^ hash >> 15) * 0x85ebca77U;
        }
        for (TexelPlace at = first_texel(); at.x <= last_texel_x(); ++at.x)
            note_write(site, at, hash);
        if (is_traced()) trace_access(AccessKind::write, site, texture, Type, x, y, value);
    }
};

}  // namespace texscope
