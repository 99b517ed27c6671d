// The checks on a texture fetch.
#pragma once

#include "core/sampler/texture_address.h"
#include "texscope/value_checks.h"

namespace texscope {

/// -1 for a handle that texscope did not bind.
TEXSCOPE_INLINE int texture_with(u64 handle) {
    const LaunchState& state = launch_state();
    for (int i = 0; i < state.texture_count; ++i) {
        if (state.textures[i].texture_handle == handle) return i;
    }
    return -1;
}

TEXSCOPE_INLINE bool is_far(float coordinate, int size) {
    return fabsf(coordinate) >= far_coordinate(size);
}

/// Whether the value is an integer, to within the texture unit's 8-bit fraction.
TEXSCOPE_INLINE bool is_whole(float value) { return fabsf(value - rintf(value)) < 1.0F / 512; }

TEXSCOPE_RARE void report_fetch(u32 site, Check check, int texture, u32 type, float x, float y) {
    const WatchedTexture& watched = launch_state().textures[texture];
    const auto texel = [&](float coordinate, int size) {
        const float texels = watched.sampler.normalized && check != Check::far_coordinate
                                 ? coordinate * size
                                 : coordinate;
        return texels > 0 ? (texels < size ? static_cast<int>(texels) : size - 1) : 0;
    };
    record_hit(site, check,
               {thread_number(),
                texture,
                texel(x, watched.width),
                texel(y, watched.height),
                {type, bits_as<u32>(x), bits_as<u32>(y)}});
}

/// Collects evidence of coordinate mistakes. Once a site's coordinates rule them out, it is no
/// longer called, so correct code pays little.
TEXSCOPE_RARE void study_coordinates(u32 site, int texture, bool filtered, float x, float y) {
    const LaunchState& state = launch_state();
    if (state.is_trial != 0) return;
    const WatchedTexture& watched = state.textures[texture];
    const bool normalized = watched.sampler.normalized;
    u32* const record = &pointer_to<SiteRecord>(state.sites)[site].seen;
    const u32 before = *static_cast<volatile u32*>(record);
    u32 seen = before;

    // An axis of one texel has no corners to miss.
    const bool corner_x = watched.width == 1 || is_whole(normalized ? x * watched.width : x);
    const bool corner_y = watched.height == 1 || is_whole(normalized ? y * watched.height : y);
    if (!filtered || !corner_x || !corner_y) seen |= seen_off_corner;
    if (!(x >= -1 && x <= 2 && y >= -1 && y <= 2)) seen |= seen_beyond_unit;
    if (!is_whole(2 * x) || !is_whole(2 * y)) seen |= seen_off_half_grid;
    const bool far = normalized && (is_far(x, watched.width) || is_far(y, watched.height));
    if (far && state.launch == 0) seen |= seen_far_at_start;
    if (seen != before) atomicOr(record, seen);

    if ((seen & seen_off_corner) == 0) report_fetch(site, Check::corner, texture, 0, x, y);
    if (far && (seen & seen_far_at_start) != 0)
        report_fetch(site, Check::far_coordinate, texture, 0, x, y);
    if (!normalized && (seen & seen_beyond_unit) == 0)
        report_fetch(site, Check::unit_coordinate, texture, 0, x, y);
}

TEXSCOPE_RARE void note_fetched_texels(u32 site, int texture, bool gathers, float x, float y) {
    const WatchedTexture& watched = launch_state().textures[texture];
    Sampler sampler = watched.sampler;
    if (gathers) sampler.filter = Filter::linear;
    const Footprint taps = footprint(sampler, watched.width, watched.height, x, y);
    for (int tap = 0; tap < 4; ++tap) {
        const TexelPlace at{texture, taps.x.index[tap & 1], taps.y.index[tap >> 1]};
        if ((gathers || taps.weight[tap] != 0) && at.x != border_tap && at.y != border_tap)
            note_read(site, at);
    }
}

TEXSCOPE_APART void report_fetch_dimension(u32 site, u32 type, u64 handle, float x) {
    const int texture = texture_with(handle);
    if (texture >= 0) report_fetch(site, Check::fetch_dimension, texture, type, x, 0);
}

TEXSCOPE_APART void check_fetch(u32 site, u32 type, bool gathers, u64 handle, float x, float y,
                                Words value) {
    const int texture = texture_with(handle);
    if (texture < 0) return;
    const WatchedTexture& watched = launch_state().textures[texture];

    // A gather returns one channel of four texels.
    const u32 ignored = gathers ? pack_type({Numeric::unorm, 255, 0}) : 0;
    const bool right_type = ((watched.fetch_type ^ type) & ~ignored) == 0;
    if (!right_type) report_fetch(site, Check::fetch_type, texture, type, x, y);

    const u32 seen = pointer_to<SiteRecord>(launch_state().sites)[site].seen;
    const bool suspect_scale = watched.sampler.normalized
                                   ? is_far(x, watched.width) || is_far(y, watched.height)
                                   : (seen & seen_beyond_unit) == 0;
    if (suspect_scale || (seen & seen_off_corner) == 0) {
        study_coordinates(site, texture, !gathers && watched.sampler.filter == Filter::linear, x,
                          y);
    }
    if (unpack_type(type).numeric == Numeric::floating && has_non_finite(value, false))
        note_non_finite_read();
    if (watched.readers != 0) note_fetched_texels(site, texture, gathers, x, y);
    if (is_traced()) {
        trace_access(gathers ? AccessKind::gather : AccessKind::fetch, site, texture, type,
                     bits_as<u32>(x), bits_as<u32>(y), value);
    }
}

}  // namespace texscope
