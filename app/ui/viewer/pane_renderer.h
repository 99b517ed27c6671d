// Draws a texture into a canvas of the window's own, which stays while the engine has the texture.
#pragma once

#include <map>

#include "pipeline/inspect/presenter.h"
#include "ui/viewer/view_settings.h"
#include "ui/widgets/theme.h"

namespace texscope::ui {

/// All that a pane's picture depends on.
struct PaneScene {
    Presented subject;
    /// What to show the difference from.
    std::optional<Presented> other;
    double largest_difference = 0;
    int compared_channels = 0;
    /// Fills the area around the texture as this sampler would.
    std::optional<Sampler> surround;
    Shading shading;
    Camera camera;  // its zoom is in the canvas's pixels
    Size pixels;
    /// Keeps lone NaNs and infinities in sight when zoomed out, at the cost of many more fetches.
    bool enlarges_non_finite = false;
    /// The marks are of changed texels rather than of faults.
    bool marks_are_changes = false;
    bool operator==(const PaneScene&) const = default;
};

struct PaneCanvas {
    GlCanvas canvas;
    std::optional<PaneScene> scene;  // as it was last drawn
};

class PaneRenderer {
  public:
    /// Returns whether it drew; it does not if the canvas already shows this scene.
    bool draw(const PaneScene& scene, PaneCanvas& into);

  private:
    unsigned program_for(const PaneScene& scene);

    GlName vertex_array_ = make_vertex_array();
    std::map<std::string, GlName> programs_;
};

/// Five colours, evenly spaced from the black point to the white point.
std::array<ImU32, 5> stops_of(ColorMap map);

}  // namespace texscope::ui
