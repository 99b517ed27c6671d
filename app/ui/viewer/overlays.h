// What is drawn over a texture: the grid, values, the pin, taps and the legend.
#pragma once

#include "ui/shell/model.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {

/// Between texel coordinates and the screen, in one pane.
struct Projection {
    Rect area;
    Camera camera;

    double down() const { return camera.flip_y ? -1 : 1; }
    ImVec2 to_screen(double x, double y) const {
        return area.centre() + ImVec2(static_cast<float>((x - camera.x) * camera.zoom),
                                      static_cast<float>((y - camera.y) * camera.zoom * down()));
    }
    std::array<double, 2> to_texels(ImVec2 at) const {
        return {camera.x + (at.x - area.centre().x) / camera.zoom,
                camera.y + (at.y - area.centre().y) / camera.zoom * down()};
    }
    Rect rect_of(const Region& region) const;
    /// Not clipped to any texture.
    Region visible() const;
};

/// The least zoom at which values fit in the cells.
double zoom_for_values(int channels);

/// As far as the findings or the statistics tell.
bool holds_non_finite(const SideInspection& shown);

void draw_overlays(const Model& model, Side side, const Projection& projection);

}  // namespace texscope::ui
