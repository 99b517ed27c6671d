// A command's results, as text for people or as one JSON object.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "pipeline/engine/snapshot.h"
#include "pipeline/launch/history.h"

namespace texscope {

constexpr int exit_done = 0;
constexpr int exit_finding = 1;
constexpr int exit_cannot_start = 2;

struct Report {
    std::string device;
    std::string device_name;
    Transport transport = Transport::host;
    std::string kernel;
    std::optional<Plan> plan;
    u64 steps = 0;
    double kernel_seconds = 0;
    std::vector<Finding> findings;
    std::optional<TexelHistory> history;
    /// By what the output was held against: "cpu" or "reference".
    std::map<std::string, Comparison> comparisons;
    std::optional<std::vector<Probe>> samples;
    std::vector<LogEntry> log;
    /// Empty without a list of passes. With one, `kernel` and `plan` are those of a step's last.
    std::vector<std::pair<Pass, PassStatus>> passes;
    /// The value of "debug"; null without --debug and --watch.
    std::shared_ptr<const nlohmann::ordered_json> debug;
};

Report report_of(const Pipeline& pipeline);
Report report_of(const Snapshot& snapshot);

/// Findings go to standard error, results to standard output. Returns the exit status.
int print_report(const Report& report, bool json);
std::string report_json(const Report& report);
nlohmann::ordered_json finding_json(const Finding& finding);

/// Says why the command could not start, in JSON too if that was asked for. What `log` has
/// printed already is not printed again.
int print_failure(std::string_view message, bool json, const Log& log);
/// A listener for a command's Log.
void print_log_entry(const LogEntry& entry);

}  // namespace texscope
