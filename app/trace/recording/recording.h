// Running a program under the recorder.
#pragma once

#include <filesystem>
#include <functional>
#include <limits>

#include "trace/capture/capture.h"
#include "trace/recording/traced_device.h"

namespace texscope::trace {

/// How much of the program's source a capture holds.
enum class SourceCopies { none, device_code, all };

struct RecordingOptions {
    std::vector<std::string> command;
    /// For the capture, if `command` runs a program that texscope has built.
    std::vector<std::string> shown_command;
    TracedOn device = TracedOn::cuda;
    /// New or empty. Without one, a new folder in the working directory is named after the program.
    std::filesystem::path folder;
    u64 first_launch = 1;
    u64 last_launch = std::numeric_limits<u64>::max();
    std::vector<std::string> kernel_patterns;
    bool calls_only = false;
    bool no_check = false;
    u64 budget_bytes = u64{1} << 30;
    double wait_seconds = 2;
    SourceCopies sources = SourceCopies::device_code;
    /// Takes the place of the program's standard output; -1 leaves that as it is.
    int output = -1;

    bool checks_kernels() const { return !no_check && !calls_only; }
};

/// Returns the capture's folder when the program has ended. `on_ready` is called with it before the
/// program starts. Throws Error if it cannot, and then leaves no folder behind.
std::filesystem::path record_program(
    const RecordingOptions& options,
    const std::function<void(const std::filesystem::path&)>& on_ready = {});

}  // namespace texscope::trace
