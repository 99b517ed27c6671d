// What `texscope trace` and the recorders in the traced processes share: one small mapped file.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace texscope::trace {

constexpr int capture_version = 1;
constexpr const char* event_log_name = "events.jsonl";
constexpr const char* snapshot_folder_name = "snapshots";
constexpr const char* source_folder_name = "sources";
constexpr const char* ptx_folder_name = "ptx";
constexpr const char* variable_folder_name = "variables";

/// The environment variable with the file's path. Both sides come from one build, so the layout may
/// change freely.
constexpr const char* control_variable = "TEXSCOPE_TRACE_CONTROL";

struct Control {
    using Text = std::array<char, 4096>;

    Text folder{};
    Text cupti_library{};
    Text cache_folder{};
    /// Shell patterns, one a line; none chooses every kernel.
    Text kernel_patterns{};
    std::uint64_t first_launch = 0;
    std::uint64_t last_launch = 0;
    std::uint64_t budget_bytes = 0;
    std::int64_t start_nanoseconds = 0;  // on the steady clock
    double wait_seconds = 0;
    bool calls_only = false;
    bool checks_kernels = false;
    bool keeps_ptx = false;
    bool on_cpu = false;

    std::atomic<std::uint64_t> launches{0};
    std::atomic<std::uint64_t> bytes_stored{0};
    std::atomic<bool> budget_reached{false};
    std::atomic<bool> has_cached_kernels{false};
    /// The errno of a failed write to the log, which the log itself cannot then hold.
    std::atomic<int> log_failure{0};
};

}  // namespace texscope::trace
