// What a pane adds for a texture that is more than one picture.
#pragma once

#include "ui/viewer/overlays.h"

namespace texscope::ui {

/// Clears what lies between the tiles, and draws their frames, their titles and the cursor.
void draw_mosaic(const SideInspection& shown, const Projection& projection);

/// Of the controls for the slice, the layer and the level; 0 if the texture needs none.
float slice_controls_width(const SideInspection& shown);
/// They start at ImGui's cursor.
void draw_slice_controls(Model& model, Side side);

}  // namespace texscope::ui
