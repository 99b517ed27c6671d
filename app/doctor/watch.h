// Runs one probe process to completion, even if the driver crashes or hangs it.
#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

#include "doctor/gather.h"

namespace texscope::doctor {

struct Job {
    std::string program;  // an executable in the same folder as this one
    std::string name;
    /// Blamed if the probe ends before it reports anything.
    Stage first_stage;
    std::vector<std::string> environment;
};

struct Watch {
    /// The time limit for each step.
    std::chrono::duration<double> limit;
    std::stop_token stop;
    Progress progress;
};

/// From TEXSCOPE_DOCTOR_TIMEOUT, or the default. Throws UsageError.
std::chrono::duration<double> step_limit();

/// Returns `known` plus the job's results. A failure to start, a crash or a hang is recorded as a
/// step's outcome.
Probe run_job(const Job& job, const Probe& known, const Watch& watch);

}  // namespace texscope::doctor
