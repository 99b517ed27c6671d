// The values of `trace`'s options. Each throws UsageError naming its option.
#pragma once

#include "trace/recording/recording.h"

namespace texscope {

/// Nothing for "auto".
std::optional<trace::TracedOn> traced_device_named(const std::string& name);
/// "7", "10-20", "10-" or "-20".
void set_launch_range(trace::RecordingOptions& options, const std::string& text);
/// Bytes, or a number with K, M, G or T.
void set_budget(trace::RecordingOptions& options, const std::string& text);
void set_wait(trace::RecordingOptions& options, const std::string& text);

}  // namespace texscope
