// The window's state as JSON, for scripts and tests that drive it: see docs/window.md.
#pragma once

#include "ui/main_window.h"

namespace texscope::ui {

/// `settled` says that all input up to `input_time` has had its whole effect.
std::string state_json(const Model& model, const MainWindow& window, bool settled,
                       std::chrono::steady_clock::time_point input_time);

}  // namespace texscope::ui
