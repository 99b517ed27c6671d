// The keys that move through a capture.
#pragma once

#include "ui/capture/capture_model.h"
#include "ui/shell/keys.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {

/// Keys that are not its own go on to handle_key.
void handle_capture_key(CaptureModel& model, KeyPress press, bool typing);
std::vector<KeyHelp> capture_key_help();

}  // namespace texscope::ui
