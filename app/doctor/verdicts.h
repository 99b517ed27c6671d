// Interprets Facts as a diagnosis. Nothing here queries the machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/finding.h"
#include "doctor/facts.h"

namespace texscope::doctor {

/// `warning` is a failure that interop can do without.
enum class Status { skipped, running, passed, warning, failed };

struct StageResult {
    Stage stage = Stage::driver;
    Status status = Status::skipped;
    std::string detail;
};

struct Verdict {
    std::string id;
    Severity severity = Severity::error;
    std::string message;
    std::vector<std::string> evidence;
    std::string fix;
};

struct Diagnosis {
    bool interop_works = false;
    std::string summary;
    std::optional<Stage> first_failure;
    /// Whether to offer starting again with offload_variables.
    bool offers_relaunch = false;
    std::vector<StageResult> stages;
    /// Most severe first. If interop fails, at least one verdict is an error.
    std::vector<Verdict> verdicts;
};

Diagnosis diagnose(const Facts& facts);

std::string_view title_of(Stage stage);
/// One for every stage of the probe's system, in order; also for a probe that is under way.
std::vector<StageResult> stage_results(const Probe& probe);
/// Fit for a terminal and a bug report.
std::string text_report(const Facts& facts, const Diagnosis& diagnosis);

}  // namespace texscope::doctor

template <>
struct texscope::Names<texscope::doctor::Status> {
    static constexpr std::string_view what = "status";
    static constexpr std::array<std::string_view, 5> names{"skipped", "running", "passed",
                                                           "warning", "failed"};
};
