// Snapshots around the launches and copies of the program. It waits for their work, but never
// without limit: a kernel may itself be waiting for the host.
#pragma once

#include "trace/recorder/registry.h"

namespace texscope::recorder {

struct Work {
    enum class Kind { copy, launch, graph };

    Kind kind;
    CUcontext context;
    CUstream stream;
    /// What its arguments point into, or a copy's destination.
    std::vector<Id> named;
    /// Whether the options choose it.
    bool is_chosen = true;
    /// A copy that fills all of something that was never read has no "before" worth keeping.
    bool needs_before = true;

    // The observer's own.
    std::unique_lock<std::timed_mutex> turn;
    std::string unobserved;
    std::vector<JsonObject> taken_before;
};

// None of these is called with the registry locked.

/// Before the driver is given the work.
void begin_work(Work& work);
/// After the event of its call, number `call`, is written.
void finish_work(Work& work, u64 call, bool succeeded);
/// Takes the snapshots of a launch that outlasted the wait, if it has ended by now.
void catch_up(CUcontext current);
/// Before a context is destroyed.
void forget_context(CUcontext context);

}  // namespace texscope::recorder
