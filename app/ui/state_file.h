// The window's state as JSON, for scripts and tests that drive it: see docs/window.md.
#pragma once

#include "ui/main_window.h"

namespace texscope::ui {

/// `settled` says that the engine has answered all that the window asked of it.
std::string state_json(const Model& model, const MainWindow& window, bool settled);

}  // namespace texscope::ui
