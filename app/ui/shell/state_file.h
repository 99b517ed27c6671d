// The window's state as JSON, for scripts and tests that drive it: see docs/window.md.
#pragma once

#include "core/json.h"
#include "report/report.h"
#include "ui/shell/model.h"

namespace texscope::ui {

/// What both modes have. `source_line` is the one that is marked in the Source tab.
Json model_state(const Model& model, Report report, int source_line);

/// `state` and the frame's own keys, as a JSON object. `frame_seconds` is what the last frame took
/// to build, before GL drew it.
std::string frame_state_text(Json state, double frame_seconds);
/// Adds the keys that change between frames. `settled` says that all input up to `input_time` has
/// had its whole effect.
std::string state_file_text(std::string_view frame_state, bool settled,
                            std::chrono::steady_clock::time_point input_time);

}  // namespace texscope::ui
