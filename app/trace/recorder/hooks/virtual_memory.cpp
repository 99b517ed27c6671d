// Memory that a program maps piece by piece into a reserved address range (cuMemMap). Kernels see
// adjacent pieces as one buffer, so they form one resource, which is replaced when it grows or
// shrinks.
#include "trace/recorder/call.h"

namespace texscope::recorder {
namespace {

/// Where each reservation starts. Under the registry's lock.
std::set<u64>& reservations = *new std::set<u64>;

void add_range(Call& call, u64 start, u64 end, bool is_behind_texture) {
    if (start >= end) return;
    Resource& range = add_memory(call, start, end - start);
    range.is_mapped_range = true;
    if (is_behind_texture) Registry::get().bound.insert(range.id);
}

void map_piece(Call& call, u64 start, u64 end) {
    Registry& registry = Registry::get();
    const std::lock_guard lock(registry.mutex);
    bool is_behind_texture = false;
    const auto join = [&](u64 seam, u64 neighbour) {
        const Resource* const range = registry.memory_holding(neighbour);
        if (range == nullptr || !range->is_mapped_range || reservations.contains(seam)) return;
        start = std::min(start, range->handle);
        end = std::max(end, range->handle + range->bytes);
        is_behind_texture = is_behind_texture || registry.bound.contains(range->id);
    };
    join(start, start - 1);
    join(end, end);
    add_range(call, start, end, is_behind_texture);
}

/// The memory resources that overlap [start, end), highest address first.
std::vector<Resource*> ranges_among(u64 start, u64 end) {
    std::vector<Resource*> ranges;
    while (Resource* const range =
               start < end ? Registry::get().memory_holding(start, end - start) : nullptr) {
        ranges.push_back(range);
        end = range->handle;
    }
    return ranges;
}

void unmap_pieces(Call& call, u64 start, u64 end) {
    Registry& registry = Registry::get();
    const std::lock_guard lock(registry.mutex);
    for (Resource* const range : ranges_among(start, end)) {
        range->is_leaving = false;
        if (!call.succeeded) continue;
        const u64 first = range->handle;
        const u64 last = range->handle + range->bytes;
        const bool is_behind_texture = registry.bound.contains(range->id);
        registry.remove(range->id, call.ends);
        add_range(call, first, start, is_behind_texture);
        add_range(call, end, last, is_behind_texture);
    }
}

}  // namespace

void hook_virtual_memory(HookTable& table) {
    table.after_success(TEXSCOPE_NAMED(cuMemAddressReserve),
                        [](Call& /*call*/, CUdeviceptr* start, auto /*bytes*/, auto /*alignment*/,
                           CUdeviceptr wanted, auto...) {
                            const std::lock_guard lock(Registry::get().mutex);
                            // Getting the requested address usually means that a buffer is growing,
                            // not that a new one starts.
                            if (*start != wanted) reservations.insert(*start);
                        });
    table.after_success(TEXSCOPE_NAMED(cuMemAddressFree),
                        [](Call& /*call*/, CUdeviceptr start, auto...) {
                            const std::lock_guard lock(Registry::get().mutex);
                            reservations.erase(start);
                        });
    table.after_success(TEXSCOPE_NAMED(cuMemMap),
                        [](Call& call, CUdeviceptr start, u64 bytes, auto...) {
                            map_piece(call, start, start + bytes);
                        });
    table.before(TEXSCOPE_NAMED(cuMemUnmap), [](Call& /*call*/, CUdeviceptr start, u64 bytes) {
        const std::lock_guard lock(Registry::get().mutex);
        for (Resource* const range : ranges_among(start, start + bytes)) range->is_leaving = true;
    });
    table.after(TEXSCOPE_NAMED(cuMemUnmap), [](Call& call, CUdeviceptr start, u64 bytes) {
        unmap_pieces(call, start, start + bytes);
    });
}

}  // namespace texscope::recorder
