// Running one probe to its end, whatever the driver does to it.
#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

#include "doctor/gather.h"

namespace texscope::doctor {

struct Job {
    std::string program;  // beside this one
    std::string name;
    /// Blamed if the probe ends before it reports anything.
    Stage first_stage;
    std::vector<std::string> environment;
};

struct Watch {
    /// For each step.
    std::chrono::duration<double> limit;
    std::stop_token stop;
    Progress progress;
};

/// From TEXSCOPE_DOCTOR_TIMEOUT, or the default. Throws UsageError.
std::chrono::duration<double> step_limit();

/// `known` and what the job adds to it. A failure to start, a crash or a hang is a step's outcome.
Probe run_job(const Job& job, const Probe& known, const Watch& watch);

}  // namespace texscope::doctor
