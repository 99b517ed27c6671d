#pragma once

#include "cli/options.h"

namespace texscope::ui {

/// Opens the window, or draws it into `--screenshot`. Returns the exit status; throws Error.
int window_command(const Options& options, Log& log);

}  // namespace texscope::ui
