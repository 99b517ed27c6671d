// Handles are judged where they are used, so it does not matter how they got there.
#pragma once

#include "instrument/runtime/storage.cuh"

namespace texscope::instrument {

/// Null if no object of that kind has had the handle.
TEXSCOPE_INLINE const ViewRecord* find_view(u64 handle, bool is_surface) {
    const ViewRecord* const views =
        at<ViewRecord>(state().views) + (is_surface ? state().texture_count : 0);
    for (u32 low = 0, high = is_surface ? state().surface_count : state().texture_count;
         low < high;) {
        const u32 middle = (low + high) / 2;
        if (views[middle].handle == handle) return views + middle;
        if (views[middle].handle < handle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return nullptr;
}

/// For a view that is missing or not alive. Returns whether the access can be made all the same.
TEXSCOPE_RARE bool report_handle(u32 site, u64 handle, const ViewRecord* view, bool is_surface) {
    const ViewRecord* const other = find_view(handle, !is_surface);
    Check check = Check::no_object;
    if (other != nullptr && other->life == Life::alive &&
        (view == nullptr || view->life == Life::destroyed)) {
        check = Check::wrong_object;
        view = other;
    } else if (view != nullptr) {
        check = view->life == Life::destroyed
                    ? Check::destroyed_object
                    : (view->life == Life::freed ? Check::freed_texels : Check::unmapped);
    }
    report(check, {site, none, view != nullptr ? view->id : none}, halves_of(handle));
    return check == Check::unmapped;
}

TEXSCOPE_INLINE u32 side_at(const ViewRecord& view, int axis, u32 level) {
    const bool shrinks = axis < 2 || view.geometry == Geometry::volume;
    return shrinks ? max(view.size[axis] >> level, 1U) : view.size[axis];
}

TEXSCOPE_INLINE i64 offset_in(const ViewRecord& view, u32 level, i64 x_bytes, int y, int z) {
    const i64 pitch =
        view.pitch != 0 ? view.pitch : i64{side_at(view, 0, level)} * view.texel.bytes();
    return view.offset + (i64{z} * side_at(view, 1, level) + y) * pitch + x_bytes;
}

}  // namespace texscope::instrument
