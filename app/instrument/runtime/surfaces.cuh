// The checks on a surface access.
#pragma once

#include "instrument/runtime/objects.cuh"

namespace texscope::instrument {

/// `x` counts bytes, and `z` is the slice or the layer. Returns whether the access is to be made.
TEXSCOPE_BODY u32 texscope_check_surface(u32 site, u64 handle, int x, int y, int z, u32 v0, u32 v1,
                                         u32 v2, u32 v3, float taint) {
    const SiteTraits traits = traits_of(site);
    const bool writes = traits.kind != AccessKind::read;
    const u32 go_on = writes && state().is_trial ? 0 : 1;
    const ViewRecord* const found = find_view(handle, true);
    if ((found == nullptr || found->life != Life::alive) &&
        !report_handle(site, handle, found, true))
        return 0;
    const ViewRecord& view = *found;
    if (view.storage == none) return go_on;

    const Words given{{static_cast<u32>(x), static_cast<u32>(y), static_cast<u32>(z)}};
    Target target{site, view.storage, view.id, offset_in(view, 0, x, y, z)};
    const int row_bytes = view.size[0] * view.texel.bytes();
    const int depth = view.size[2];
    const Boundary mode = traits.boundary;
    SurfaceOutcome outcome =
        place_surface_access(x, y, traits.bytes, row_bytes, view.size[1], mode);
    if (outcome == SurfaceOutcome::inside) outcome = place_surface_slice(z, depth, mode);
    const bool is_right_geometry = suits_surface(traits.geometry, view.geometry);
    if (!is_right_geometry) {
        report(Check::surface_dimension, target, given);
        if (!reaches_other_geometry(traits.geometry, view.geometry)) return 0;
    }
    const bool is_right_type =
        traits.type == 0 || suits_storage(unpack_type(traits.type), view.texel);
    if (!is_right_type) report(Check::surface_type, target, given);
    if (outcome == SurfaceOutcome::dropped) return go_on;
    if (outcome != SurfaceOutcome::inside) {
        report(outcome == SurfaceOutcome::misaligned ? Check::surface_misaligned
                                                     : Check::surface_outside,
               target, given);
        return 0;
    }

    target.offset = offset_in(view, 0, x, y, z);
    const StorageRecord& storage = storage_at(view.storage);
    if (writes) {
        const Words value{{v0, v1, v2, v3}};
        ValueKind kind = is_cut(traits.value) ? traits.value : ValueKind::other;
        if (view.texel.numeric == Numeric::floating && traits.value != ValueKind::other)
            kind = view.texel.channel_bytes == 2 ? ValueKind::halves : ValueKind::floats;
        check_value(target, traits, kind, {{v0, v1, v2, traits.bytes > 8 || is_cut(kind) ? v3 : 0}},
                    taint);
        if (storage.tracks_writes) track_write(target, traits, value);
    } else if (tracks_reads(storage)) {
        track_read(target, traits.bytes, false);
    }
    u64 limits = view.size[1] | u64{view.size[2]} << 32;
    const bool is_plain =
        writes ? go_on != 0 && row_bytes % traits.bytes == 0 && add_tracking(view.storage, limits)
               : !tracks_reads(storage);
    if (is_plain && is_right_type && is_right_geometry && view.life == Life::alive &&
        handle >> 32 == 0)
        approve(site, handle | u64{static_cast<u32>(row_bytes & -traits.bytes)} << 32, limits);
    return go_on;
}

}  // namespace texscope::instrument
