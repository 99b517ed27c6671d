// The accesses of the one thread that is being traced.
#pragma once

#include "instrument/runtime/objects.cuh"
#include "instrument/runtime/pointers.cuh"

namespace texscope::instrument {

TEXSCOPE_BODY u32 texscope_is_traced() { return thread_number() == state().traced_thread; }

/// `subject` is a handle or an address. The record names the view, or for a pointer the allocation.
TEXSCOPE_BODY void texscope_trace_access(u32 site, u64 subject, u32 x, u32 y, u32 z, u32 layer,
                                         u32 level, u32 v0, u32 v1, u32 v2, u32 v3) {
    const SiteTraits traits = traits_of(site);
    u32 id = none;
    if (traits.kind >= AccessKind::load) {
        const u32 index = memory_before(subject);
        if (!holds(index, subject)) return;
        id = storage_at(index).id;
        x = static_cast<u32>(subject - storage_at(index).base);
        y = static_cast<u32>((subject - storage_at(index).base) >> 32);
    } else if (const ViewRecord* view = find_view(subject, traits.kind >= AccessKind::read)) {
        id = view->id;
    }
    HistoryRecord& history = *at<HistoryRecord>(state().history);
    const u32 slot = history.access_count++;
    if (slot >= history_accesses) return;
    history.accesses[slot] = {traits.kind, site,  static_cast<int>(id),  traits.type, x, y,
                              z,           layer, bits_as<float>(level), {}};
    *reinterpret_cast<Words*>(history.accesses[slot].value) = {{v0, v1, v2, v3}};
}

}  // namespace texscope::instrument
