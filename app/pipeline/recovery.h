// What is put in the Lifeboat, so that a new process can carry on after a GPU fault.
#pragma once

#include "pipeline/pipeline.h"
#include "platform/lifeboat.h"

namespace texscope {

/// The part of the state that is not texels.
struct Session {
    Settings settings;
    std::string view_json = "{}";  // the window's own
    std::vector<LogEntry> log;
    SourceLine kernel_place;
};

void store_session(Lifeboat& lifeboat, const Session& session);
std::optional<Session> load_session(const Lifeboat& lifeboat);

void store_checkpoint(Lifeboat& lifeboat, const Checkpoint& checkpoint);
std::optional<Checkpoint> load_checkpoint(const Lifeboat& lifeboat);

Finding incident_finding(const Incident& incident, const Session& session);

}  // namespace texscope
