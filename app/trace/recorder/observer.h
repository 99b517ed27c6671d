// Takes snapshots around the program's launches and copies, and has the launches checked. Waits for
// their GPU work have a time limit, because a kernel may itself be waiting for the host.
#pragma once

#include "trace/recorder/checks/twin_code.h"
#include "trace/recorder/json_text.h"
#include "trace/recorder/kernels.h"

namespace texscope::recorder {

struct Call;

struct Work {
    enum class Kind { copy, launch, graph };

    Kind kind;
    CUcontext context;
    CUstream stream;
    /// What its arguments point into, or a copy's destination.
    std::vector<Id> named;
    /// Whether the trace options select this work for snapshots and checks.
    bool is_chosen = true;
    /// False for a copy that fully overwrites a resource that was never read: it needs no "before"
    /// snapshot.
    bool needs_before = true;

    std::optional<KernelLaunch> launch;
    /// Of a launch, during begin_work.
    Call* call = nullptr;

    /// Set by begin_work: the function that the driver is to get instead.
    void* substitute = nullptr;

    /// For the log, once the call has its number.
    std::vector<JsonObject> events;

    // Internal to observer.cpp.
    std::shared_ptr<const TwinCode> twin;
    std::vector<JsonObject> variables;
    std::map<std::string, u64> reference_handles;
    std::string why_no_handles;
    std::unique_lock<std::timed_mutex> turn;
    std::string unobserved;
    /// Set if the launch is checked, and its snapshots are skipped: what it can write.
    std::optional<std::vector<Id>> skipped;
    std::vector<JsonObject> taken_before;
};

// None of these is called with the registry locked.

/// Call before the work is submitted to the driver.
void begin_work(Work& work);
/// Call after the event for call number `call` has been written.
void finish_work(Work& work, u64 call, bool succeeded);
/// Takes the snapshots of a launch that outlasted the wait, if it has ended by now.
void catch_up(CUcontext current);
/// Call before the program allocates device memory, or asks how much is free.
void make_room(CUcontext current);
/// Call before the resource of this handle ends, or with 0 before any may.
void keep_last_texels(u64 handle);
/// Call before a context is destroyed.
void forget_context(CUcontext context);

}  // namespace texscope::recorder
