// A lesson's text, its switch between broken and fixed, and the lines that differ.
#pragma once

#include "ui/shell/model.h"

namespace texscope::ui {

/// Fills the sidebar. Without a lesson that is just `usual`; with one, `usual` is behind a tab
/// named `usual_name`.
void draw_sidebar_with_lesson(Model& model, const char* usual_name,
                              const std::function<void()>& usual);

}  // namespace texscope::ui
