#include "trace/recorder/observer.h"

#include <thread>
#include <utility>

#include "core/cuda_result.h"
#include "trace/recorder/checks/context_checks.h"
#include "trace/recorder/checks/graphs.h"
#include "trace/recorder/checks/references.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/pacing.h"
#include "trace/recorder/snapshots.h"
#include "trace/recorder/vulkan/shared_objects.h"

namespace texscope::recorder {
namespace {

constexpr const char* during_capture =
    "a stream is being captured, and reading texels would break its graph";
constexpr const char* behind_other_work = "earlier work on the GPU was still running";

/// GPU work that was still running when the wait timed out. No texels are read until it ends.
struct Unfinished {
    CUcontext context;
    CUevent end;
    /// The call that started the work; 0 once later work makes its changes impossible to attribute.
    u64 call = 0;
    Work::Kind kind = Work::Kind::launch;
    std::vector<Id> named;
    /// The call whose twin is among that work; 0 if there is none.
    u64 checked_call = 0;
};

/// Serializes the threads' work, so that each change is attributed to the launch that made it.
std::timed_mutex turns;
/// Guarded by the registry's lock. `has_unfinished` can be read without the lock.
std::optional<Unfinished>& unfinished = *new std::optional<Unfinished>;
std::atomic<bool> has_unfinished = false;

std::chrono::nanoseconds patience() {
    return std::chrono::nanoseconds(static_cast<i64>(control().wait_seconds * 1e9));
}

/// Polls, because a synchronizing call would flush the kernels' printf early. Other threads go on
/// meanwhile. On CUDA_ERROR_NOT_READY, `unfinished` is set.
CUresult wait_for(const Work& work, std::unique_lock<std::mutex>& lock) {
    CUevent end = nullptr;
    CUresult result = TEXSCOPE_DRIVER(cuEventCreate, &end, CU_EVENT_DISABLE_TIMING);
    if (result != CUDA_SUCCESS) return result;
    result = TEXSCOPE_DRIVER(cuEventRecord, end, work.stream);
    if (result == CUDA_SUCCESS) result = CUDA_ERROR_NOT_READY;
    const i64 start = nanoseconds_now();
    while (result == CUDA_ERROR_NOT_READY && Registry::get().streams_in_capture == 0) {
        result = TEXSCOPE_DRIVER(cuEventQuery, end);
        const std::chrono::nanoseconds waited(nanoseconds_now() - start);
        if (result != CUDA_ERROR_NOT_READY || waited > patience()) break;
        lock.unlock();
        if (waited > std::chrono::milliseconds(1))
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        lock.lock();
    }
    if (result == CUDA_ERROR_NOT_READY) {
        if (unfinished) TEXSCOPE_DRIVER(cuEventDestroy, unfinished->end);
        unfinished = {work.context, end};
        has_unfinished = true;
    } else {
        TEXSCOPE_DRIVER(cuEventDestroy, end);
    }
    return result;
}

std::string why_wait_failed(CUresult result, const std::string& if_still_running) {
    if (Registry::get().streams_in_capture > 0) return during_capture;
    return result == CUDA_ERROR_NOT_READY ? if_still_running
                                          : "CUDA had failed with " + driver_error_name(result);
}

std::vector<Resource*> reachable(Work::Kind kind, CUcontext context, const std::vector<Id>& named) {
    Registry& registry = Registry::get();
    std::set<Id> ids(named.begin(), named.end());
    if (kind != Work::Kind::copy) ids.insert(registry.bound.begin(), registry.bound.end());
    std::vector<Resource*> resources;
    for (const Id id : ids) {
        Resource* const resource = registry.find(id);
        if (resource != nullptr && resource->context == context && registry.is_readable(*resource))
            resources.push_back(resource);
    }
    return resources;
}

bool needs_reading(const Resource& resource) {
    return resource.is_stale || resource.host_writes ||
           (resource.kernels_write && resource.read_at_launch != Registry::get().launches);
}

std::string lines_of(std::vector<JsonObject>& events, u64 call) {
    std::string lines;
    for (JsonObject& one : std::exchange(events, {})) lines += one.add("call", call).line();
    return lines;
}

/// The events of the twin that was launched last, if there is one.
std::string end_checks(CUresult result, u64 call, CUcontext context) {
    std::vector<JsonObject> events;
    ContextChecks* const checks = ContextChecks::find(context);
    if (checks != nullptr && checks->end(result, events)) events.push_back(event("checked"));
    return lines_of(events, call);
}

/// The events that follow work which has ended with `result`.
std::string conclusion(CUresult result, u64 call, Work::Kind kind, CUcontext context,
                       const std::vector<Id>& named) {
    JsonObject outcome = event("outcome").add("call", call);
    if (cuda_result::ends_cuda(result))
        return outcome.add("fault", static_cast<int>(result))
            .add("error", runtime_error_name(result))
            .line();
    std::string why_not;
    if (result != CUDA_SUCCESS) {
        why_not = why_wait_failed(result, fmt::format("it was still running after {} s; see --wait",
                                                      control().wait_seconds));
        return outcome.add("unobserved", why_not).line();
    }
    snapshot_ledger().end_work();
    std::vector<JsonObject> taken;
    for (Resource* resource : reachable(kind, context, named)) {
        if (kind == Work::Kind::launch && (!resource->kernels_write || !needs_reading(*resource)))
            continue;
        if (std::string problem = take_snapshots(*resource, kind == Work::Kind::launch, taken);
            !problem.empty())
            why_not = std::move(problem);
    }
    std::string lines;
    write_snapshots(taken, call, "after", lines);
    if (why_not.empty()) outcome.add("observed", true);
    if (why_not.empty() && kind == Work::Kind::graph)
        why_not = "texels are read after a graph, not after each kernel and copy in it";
    return lines + outcome.add_unless_empty("unobserved", why_not).line();
}

void settle_unfinished(CUcontext current) {
    if (!unfinished || unfinished->context != current || Registry::get().streams_in_capture > 0)
        return;
    const CUresult result = TEXSCOPE_DRIVER(cuEventQuery, unfinished->end);
    if (result == CUDA_ERROR_NOT_READY) return;
    TEXSCOPE_DRIVER(cuEventDestroy, unfinished->end);
    if (unfinished->checked_call != 0)
        write_events(end_checks(result, unfinished->checked_call, current));
    if (unfinished->call != 0)
        write_events(
            conclusion(result, unfinished->call, unfinished->kind, current, unfinished->named));
    unfinished.reset();
    has_unfinished = false;
}

bool is_captured(const Work& work) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (Registry::get().streams_in_capture > 0 && work.stream != nullptr &&
        work.stream != CU_STREAM_LEGACY)
        TEXSCOPE_DRIVER(cuStreamIsCapturing, work.stream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/// Why texels cannot be read now; empty if they can.
std::string obstacle(const Work& work) {
    if (Registry::get().streams_in_capture > 0)
        return is_captured(work) ? "it was captured into a graph, and did not run now"
                                 : during_capture;
    if (!work.is_chosen) return {};
    if (unfinished) return behind_other_work;
    if (vulkan::is_awaited())
        return "CUDA was waiting for a semaphore that Vulkan had yet to signal";
    return work.turn ? "" : "another thread's work was being waited for";
}

bool has_twin(const Work& work) { return work.twin && work.twin->kernel; }

void compile_twin_of(Work& work) {
    std::unique_lock lock(Registry::get().mutex);
    const bool has_padded_memory = Registry::get().has_padded_memory;
    const bool may_call_driver = Registry::get().streams_in_capture == 0;
    lock.unlock();
    work.twin = may_call_driver ? twin_code_of(work.context, *work.launch, has_padded_memory)
                                : std::make_shared<TwinCode>();
}

/// Before the snapshots, which then include the memory that the variables point to.
void read_variables(Work& work, std::unique_lock<std::mutex>& lock) {
    if (!has_twin(work) || work.twin->variables.empty() || !work.unobserved.empty()) return;
    const CUresult result = wait_for(work, lock);
    if (result != CUDA_SUCCESS) work.unobserved = why_wait_failed(result, behind_other_work);
    for (const ModuleVariable& variable : work.twin->variables) {
        if (result == CUDA_SUCCESS)
            work.variables.push_back(record_variable(variable, work.context, work.named));
    }
}

/// Before the snapshots, which then include what the references are bound to.
void stand_in_for_references(Work& work) {
    if (!has_twin(work) || !work.unobserved.empty()) return;
    try {
        work.reference_handles = objects_for_references(*work.call, *work.twin);
    } catch (const Error& error) {
        work.why_no_handles = error.what();
    }
    for (const auto& [name, handle] : work.reference_handles)
        work.variables.push_back(
            JsonObject()
                .add("name", name)
                .add("reference", true)
                .add("bytes",
                     hexadecimal_bytes({reinterpret_cast<const char*>(&handle), sizeof handle})));
}

void begin_checks(Work& work, std::unique_lock<std::mutex>& lock) {
    if (work.kind == Work::Kind::copy || is_captured(work)) return;
    Obstacle obstacle = work.twin ? work.twin->obstacle : Obstacle();
    if (!work.why_no_handles.empty()) obstacle = {work.why_no_handles};
    if (has_twin(work) && work.unobserved.empty() && obstacle.why.empty()) {
        const CUresult result = wait_for(work, lock);
        if (result != CUDA_SUCCESS) work.unobserved = why_wait_failed(result, behind_other_work);
        // A launch after a fault does not run at all.
        if (cuda_result::ends_cuda(result)) return;
        try {
            if (result == CUDA_SUCCESS)
                work.substitute = ContextChecks::of(work.context)
                                      .begin(*work.launch, work.twin, work.reference_handles,
                                             work.variables, work.events);
        } catch (const Error& error) {
            obstacle = {error.what()};
        }
    }
    if (work.substitute != nullptr) return;
    if (work.twin && obstacle.why.empty())
        obstacle.why =
            work.unobserved == during_capture ? "a stream was being captured" : work.unobserved;
    if (!obstacle.why.empty())
        add_unchecked_event(work.launch->symbol, obstacle, false, work.events);
    Registry::get().note_unseen_writes();
}

}  // namespace

void begin_work(Work& work) {
    // Compiling comes before the turn, which other threads wait for only so long.
    if (work.is_chosen && control().checks_kernels && work.launch) compile_twin_of(work);
    work.is_chosen =
        work.is_chosen && !control().calls_only && (!control().budget_reached || has_twin(work));
    if (work.is_chosen && !work.turn) work.turn = std::unique_lock(turns, patience());
    Registry& registry = Registry::get();
    std::unique_lock lock(registry.mutex);
    settle_unfinished(work.context);
    if (unfinished) unfinished->call = 0;
    work.unobserved = obstacle(work);
    if (work.is_chosen && work.unobserved.empty()) snapshot_ledger().begin_work();
    read_variables(work, lock);
    stand_in_for_references(work);
    const auto unread = [&] {
        std::vector<Resource*> resources = reachable(work.kind, work.context, work.named);
        std::erase_if(resources,
                      [](const Resource* resource) { return !needs_reading(*resource); });
        return resources;
    };
    const bool skips = has_twin(work) && !control().budget_reached &&
                       is_too_soon_to_read(reachable(work.kind, work.context, work.named));
    if (work.is_chosen && work.unobserved.empty() && work.needs_before && !skips &&
        !unread().empty()) {
        const CUresult result = wait_for(work, lock);
        if (result != CUDA_SUCCESS) work.unobserved = why_wait_failed(result, behind_other_work);
        for (Resource* resource : result == CUDA_SUCCESS ? unread() : std::vector<Resource*>())
            take_snapshots(*resource, false, work.taken_before);
    }
    begin_checks(work, lock);
    if (work.kind == Work::Kind::graph) registry.mark_all_stale();
    // Of a checked kernel it is known what it can write, so nothing else needs to be read again.
    const auto writable = work.launch && work.substitute != nullptr
                              ? ContextChecks::of(work.context).writable_resources()
                              : std::nullopt;
    if (work.kind != Work::Kind::copy && !writable) ++registry.launches;
    for (const Id id : writable.value_or(work.named)) {
        if (Resource* resource = registry.find(id)) resource->is_stale = true;
    }
    if (!skips) return;
    work.skipped = writable.value_or(std::vector<Id>());
    for (const Resource* resource : reachable(work.kind, work.context, work.named)) {
        if (!writable && resource->kernels_write) work.skipped->push_back(resource->id);
    }
}

void finish_work(Work& work, u64 call, bool succeeded) {
    std::string lines;
    write_snapshots(work.taken_before, call, "before", lines);
    std::unique_lock lock(Registry::get().mutex);
    if (work.substitute != nullptr && !succeeded) ContextChecks::of(work.context).cancel();
    if (work.is_chosen && work.unobserved.empty() && work.substitute == nullptr &&
        Registry::get().streams_in_capture > 0)
        work.unobserved = during_capture;
    const bool is_observed = succeeded && work.is_chosen && work.unobserved.empty();
    if (succeeded && !work.unobserved.empty())
        lines += event("outcome")
                     .add("call", call)
                     .add("unobserved", work.unobserved)
                     .merge(is_captured(work) ? JsonObject().add("captured", true) : JsonObject())
                     .line();
    // Write the events first: the program may be killed during the wait for its kernel.
    lines += lines_of(work.events, call);
    if (!lines.empty()) write_events(std::exchange(lines, {}));
    if (!is_observed) return;
    const CUresult result = wait_for(work, lock);
    if (result == CUDA_ERROR_NOT_READY)
        unfinished = {work.context, unfinished->end, call,
                      work.kind,    work.named,      work.substitute != nullptr ? call : 0};
    if (work.substitute != nullptr) lines = end_checks(result, call, work.context);
    if (!work.skipped || result != CUDA_SUCCESS)
        return write_events(lines + conclusion(result, call, work.kind, work.context, work.named));
    snapshot_ledger().end_work();
    for (const Id id : *work.skipped) {
        if (Resource* resource = Registry::get().find(id)) resource->skipped_call = call;
    }
    write_events(lines +
                 event("outcome").add("call", call).add("unobserved", skipped_for_speed).line());
    if (snapshot_ledger().has_new_mistake()) read_skipped();
}

void keep_last_texels(u64 handle) {
    const std::lock_guard lock(Registry::get().mutex);
    if (!unfinished) read_skipped(handle);
}

void make_room(CUcontext current) {
    const std::lock_guard lock(Registry::get().mutex);
    ContextChecks* const checks = ContextChecks::find(current);
    if (checks != nullptr && !unfinished && Registry::get().streams_in_capture == 0)
        checks->make_room();
}

void catch_up(CUcontext current) {
    if (!has_unfinished) return;
    const std::lock_guard lock(Registry::get().mutex);
    settle_unfinished(current);
}

void forget_context(CUcontext context) {
    forget_twin_code(context);
    const std::lock_guard lock(Registry::get().mutex);
    forget_staging(context);
    ContextChecks::forget(context);
    GraphCopies::get().forget_context(context);
    if (!unfinished || unfinished->context != context) return;
    unfinished.reset();
    has_unfinished = false;
}

}  // namespace texscope::recorder
