// What is put in the RecoveryMemory, so that a new process can carry on after a GPU fault.
#pragma once

#include "pipeline/pipeline.h"
#include "platform/recovery_memory.h"

namespace texscope {

/// The part of the state that is not texels.
struct Session {
    Settings settings;
    std::string view_json = "{}";  // the window's own
    std::vector<LogEntry> log;
    SourceLine kernel_place;
    Target target;  // of the device in use
    bool avoids_gpu_gl = false;
};

void store_session(RecoveryMemory& recovery, const Session& session);
std::optional<Session> load_session(const RecoveryMemory& recovery);

void store_checkpoint(RecoveryMemory& recovery, const Checkpoint& checkpoint);
std::optional<Checkpoint> load_checkpoint(const RecoveryMemory& recovery);

/// Whether a new process must keep its GL off the GPU. After a kernel's memory fault, an H100 or
/// H200 with driver 580 runs CUDA again at once, but stalls our GL drawing for 13 s or more, in a
/// new process too.
bool must_avoid_gpu_gl(const Incident& incident, const Session& session);

Finding incident_finding(const Incident& incident, const Session& session);

}  // namespace texscope
