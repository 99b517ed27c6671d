// --debug and --watch, for `run` and `replay`.
#pragma once

#include "cli/options.h"
#include "core/json.h"
#include "pipeline/launch/launch_copy.h"

namespace texscope {

/// Saves the pictures. Prints the steps, or with --json returns the value of "debug". Throws Error.
Json debug_launch(LaunchCopy launch, const Options& options, Log& log);

}  // namespace texscope
