// The left end of the top bar.
#pragma once

#include "ui/shell/model.h"

namespace texscope::ui {

/// The logo, and the File, View, Lessons and Help menus.
void draw_menus(Model& model);

}  // namespace texscope::ui
