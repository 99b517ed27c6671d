#include <fmt/format.h>

#include "core/value_text.h"
#include "ui/panels.h"

namespace texscope::ui {

void draw_status_bar(const Model& model) {
    const SideInspection& shown = model.snapshot->inspection.sides[model.hovered_side];
    if (model.hover && shown.hover) {
        const Readout& readout = *shown.hover;
        const TexelLayout layout = shown.shape.format->layout;
        const FontScope font(fonts().mono);
        std::string line = fmt::format("({}, {})   bits {}   stored {}", readout.texel.x,
                                       readout.texel.y, texel_bits_text(layout, readout.stored),
                                       texel_value_text(layout, readout.stored, 5));
        if (readout.fetched)
            line += "   fetched " + texel_value_text(fetched_layout(layout, readout.read_mode),
                                                     *readout.fetched, 5);
        text(fitted(line, ImGui::GetContentRegionAvail().x - px(100)));
    } else {
        text(model.shows_capture
                 ? "Up, Down: calls   ·   PgUp, PgDn: launches   ·   E: next problem   ·   wheel "
                   "zooms   ·   right click pins a texel   ·   F1 lists the keys"
                 : "Wheel zooms   ·   drag pans   ·   right click pins a texel   ·   Shift-click "
                   "probes "
                   "the sampler   ·   drop a file to open it   ·   F1 lists the keys",
             color::faint);
    }
    const double percent = model.view.camera.zoom * 100;
    const std::string zoom = fmt::format("zoom {:.{}f}%", percent, percent < 10 ? 1 : 0);
    align_right(text_width(zoom));
    text(zoom, color::muted);
}

}  // namespace texscope::ui
