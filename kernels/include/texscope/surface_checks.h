// The checks on a surface access.
#pragma once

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
    // A misaligned x is most likely a texel index passed in place of a byte offset.
    const int texel_x = check == Check::misaligned
                            ? x
                            : x >> (__ffs(launch_state().textures[texture].layout.bytes()) - 1);
    record_hit(
        site, check,
        {thread_number(), texture, texel_x, y, {type, static_cast<u32>(x), static_cast<u32>(y)}});
}

/// One access to a bound surface, and the texels that it covers.
struct SurfaceAccess {
    u32 site;
    u32 type;
    int texture;
    int x, y;  // x in bytes

    TEXSCOPE_INLINE const WatchedTexture& watched() const {
        return launch_state().textures[texture];
    }
    TEXSCOPE_INLINE int bytes() const { return unpack_type(type).bytes(); }
    TEXSCOPE_INLINE int texel_shift() const { return __ffs(watched().layout.bytes()) - 1; }
    TEXSCOPE_INLINE TexelPlace first_texel() const { return {texture, x >> texel_shift(), y}; }
    TEXSCOPE_INLINE int last_texel_x() const { return (x + bytes() - 1) >> texel_shift(); }

    TEXSCOPE_INLINE SurfaceOutcome place(Boundary mode) {
        return place_surface_access(x, y, bytes(), watched().width * watched().layout.bytes(),
                                    watched().height, mode);
    }

    /// Reports what is wrong, and returns whether the access reaches a texel without faulting.
    TEXSCOPE_INLINE bool admit(Boundary mode) {
        const TexelLayout layout = watched().layout;
        if (!suits_storage(unpack_type(type), layout))
            report_surface(site, Check::surface_type, texture, type, x, y);
        const SurfaceOutcome outcome = place(mode);
        if (outcome == SurfaceOutcome::inside) return true;
        if (outcome == SurfaceOutcome::misaligned)
            report_surface(site, Check::misaligned, texture, type, x, y);
        if (outcome == SurfaceOutcome::trapped)
            report_surface(site, Check::out_of_bounds, texture, type, x, y);
        return false;
    }

    TEXSCOPE_INLINE bool holds_non_finite(const Words& value) const {
        return watched().layout.numeric == Numeric::floating &&
               has_non_finite(value, watched().layout.channel_bytes == 2);
    }

    TEXSCOPE_INLINE void after_read(const Words& value) const {
        if (holds_non_finite(value)) note_non_finite_read();
        if (watched().readers != 0) {
            for (TexelPlace at = first_texel(); at.x <= last_texel_x(); ++at.x) note_read(site, at);
        }
        if (is_traced()) trace_access(AccessKind::read, site, texture, type, x, y, value);
    }

    TEXSCOPE_INLINE void before_write(const Words& value) const {
        if (holds_non_finite(value)) note_non_finite_write(site, first_texel(), value);
        const u32 hash = hash_of<sizeof value>(value);
        for (TexelPlace at = first_texel(); at.x <= last_texel_x(); ++at.x)
            note_write(site, at, hash);
        if (is_traced()) trace_access(AccessKind::write, site, texture, type, x, y, value);
    }
};

TEXSCOPE_APART bool admit_read(u32 site, u32 type, u64 handle, int x, int y, Boundary mode) {
    SurfaceAccess access{site, type, surface_with(handle), x, y};
    return access.texture < 0 || access.admit(mode);
}

TEXSCOPE_APART void check_read(u32 site, u32 type, u64 handle, int x, int y, Boundary mode,
                               Words value) {
    SurfaceAccess access{site, type, surface_with(handle), x, y};
    if (access.texture < 0) return;
    access.place(mode);
    access.after_read(value);
}

TEXSCOPE_APART bool check_write(u32 site, u32 type, u64 handle, int x, int y, Boundary mode,
                                Words value) {
    SurfaceAccess access{site, type, surface_with(handle), x, y};
    if (access.texture >= 0 && !access.admit(mode)) return false;
    if (access.texture >= 0) access.before_write(value);
    return launch_state().is_trial == 0;
}

TEXSCOPE_APART void report_surface_dimension(u32 site, u32 type, u64 handle, int x) {
    const int texture = surface_with(handle);
    if (texture >= 0) report_surface(site, Check::surface_dimension, texture, type, x, 0);
}

}  // namespace texscope
