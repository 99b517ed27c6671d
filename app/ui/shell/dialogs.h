// The small dialogs that both modes have.
#pragma once

#include "ui/shell/mode.h"

namespace texscope::ui {

/// Returns whether it is still open. The doctor has a panel of its own.
bool draw_dialog(Dialog dialog, Mode& mode);

}  // namespace texscope::ui
