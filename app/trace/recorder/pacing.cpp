#include "trace/recorder/pacing.h"

#include "trace/recorder/event_log.h"
#include "trace/recorder/snapshots.h"

namespace texscope::recorder {
namespace {

/// Less than this is read within some tens of milliseconds.
constexpr u64 least_skipped_bytes = 32 << 20;
constexpr i64 running_times_for_a_reading = 10;

i64 next_reading = 0;

}  // namespace

void count_reading_time(i64 nanoseconds) {
    next_reading =
        std::max(next_reading, nanoseconds_now()) + running_times_for_a_reading * nanoseconds;
}

bool is_too_soon_to_read(const std::vector<Resource*>& reached) {
    u64 bytes = 0;
    for (const Resource* resource : reached) {
        // GL takes its texels back at the unmap, and the host may write its memory at any time.
        if (resource->parent != 0 || resource->host_writes) return false;
        bytes += resource->kernels_write ? bytes_of(*resource) : 0;
    }
    return has_thinned_out() && bytes >= least_skipped_bytes && nanoseconds_now() < next_reading;
}

void read_skipped(u64 handle) {
    Registry& registry = Registry::get();
    if (!has_thinned_out() || registry.streams_in_capture > 0) return;
    std::string lines;
    for (const auto& [id, resource] : registry.resources()) {
        const u64 call = resource.skipped_call;
        if (call == 0 || (handle != 0 && resource.handle != handle) ||
            TEXSCOPE_DRIVER(cuCtxPushCurrent, resource.context) != CUDA_SUCCESS)
            continue;
        std::vector<JsonObject> taken;
        take_snapshots(*registry.find(id), false, taken);
        write_snapshots(taken, call, "after", lines);
        CUcontext pushed = nullptr;
        TEXSCOPE_DRIVER(cuCtxPopCurrent, &pushed);
    }
    if (!lines.empty()) write_events(lines);
}

}  // namespace texscope::recorder
