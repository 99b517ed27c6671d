#pragma once

#include "ui/shell/window_options.h"

namespace texscope::ui {

/// Opens the window, or draws it into `--screenshot`. Returns the exit status; throws Error.
int window_command(const WindowOptions& options, Log& log);

}  // namespace texscope::ui
