#include <fmt/format.h>

#include "core/image/value_text.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {

void draw_status_bar(const Model& model, const StatusText& status) {
    const std::string& speed = status.speed;
    const float room = ImGui::GetContentRegionAvail().x - px(100);
    const SideInspection& shown = model.inspection->sides[model.panes.hovered_side];
    if (model.panes.hover && model.inspection->request.hover != model.panes.hover &&
        shown.mosaic.tile_at(*model.panes.hover) != nullptr && (!shown.hover || status.is_slow)) {
        // The value is late because the engine, which reads the texels, is in a launch.
        mono(shown.text_of(*model.panes.hover) + "   …");
    } else if (model.panes.hover && shown.hover) {
        const Readout& readout = *shown.hover;
        const TexelLayout layout = shown.shape.format->layout;
        const FontScope font(fonts().mono);
        std::string line = fmt::format("{}   bits {}   stored {}", shown.text_of(readout.texel),
                                       texel_bits_text(layout, readout.stored),
                                       texel_value_text(layout, readout.stored, 5));
        if (readout.fetched)
            line += "   fetched " + texel_value_text(fetched_layout(layout, readout.read_mode),
                                                     *readout.fetched, 5);
        text(fitted(line, room));
    } else {
        text(fitted(status.hint, room - text_width(speed) - px(20)), color::faint);
    }
    if (!speed.empty() && ImGui::GetItemRectSize().x + text_width(speed) + px(16) < room) {
        align_right(text_width(speed) + px(100));
        text(speed, color::muted);
        describe("speed", status.speed_tooltip);
    }
    const double percent = model.view.camera.zoom * 100;
    const std::string zoom = fmt::format("zoom {:.{}f}%", percent, percent < 10 ? 1 : 0);
    align_right(text_width(zoom));
    text(zoom, color::muted);
}

}  // namespace texscope::ui
