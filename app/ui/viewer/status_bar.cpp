#include <fmt/format.h>

#include "core/image/value_text.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {

namespace {

std::string speed_text(const Snapshot& snapshot) {
    if (snapshot.kernel_seconds <= 0 || snapshot.step_bytes == 0) return {};
    const double rate = snapshot.step_bytes / snapshot.kernel_seconds;
    std::string words = rate < 1e8 ? fmt::format("{:.2f} MB/s", rate / 1e6)
                                   : fmt::format("{:.{}f} GB/s", rate / 1e9, rate < 1e10 ? 2 : 0);
    if (const double percent = 100 * rate / snapshot.copy_rate; snapshot.copy_rate > 0)
        words += percent < 0.1
                     ? ", under 0.1% of the copy rate"
                     : fmt::format(", {:.{}f}% of the copy rate", percent, percent < 10 ? 1 : 0);
    if (snapshot.transport != Transport::interop) return words;
    return fmt::format("map {:.2f} ms   ·   {}", snapshot.counters.map_seconds * 1000, words);
}

}  // namespace

void draw_status_bar(const Model& model) {
    const std::string speed = speed_text(*model.snapshot);
    const float room = ImGui::GetContentRegionAvail().x - px(100);
    const SideInspection& shown = model.snapshot->inspection.sides[model.hovered_side];
    if (model.hover && model.snapshot->inspection.request.hover != model.hover &&
        shown.shape.size.contains(*model.hover) &&
        (!shown.hover || model.is_kept_waiting || model.snapshot->kernel_seconds > 0.2)) {
        // Only the engine can read texels, and it is busy.
        mono(fmt::format("({}, {})   …", model.hover->x, model.hover->y));
    } else if (model.hover && shown.hover) {
        const Readout& readout = *shown.hover;
        const TexelLayout layout = shown.shape.format->layout;
        const FontScope font(fonts().mono);
        std::string line = fmt::format("({}, {})   bits {}   stored {}", readout.texel.x,
                                       readout.texel.y, texel_bits_text(layout, readout.stored),
                                       texel_value_text(layout, readout.stored, 5));
        if (readout.fetched)
            line += "   fetched " + texel_value_text(fetched_layout(layout, readout.read_mode),
                                                     *readout.fetched, 5);
        text(fitted(line, room));
    } else {
        text(fitted(model.shows_capture
                        ? "Up, Down: calls   ·   PgUp, PgDn: launches   ·   E: next problem   ·   "
                          "wheel zooms   ·   right click pins a texel   ·   F1 lists the keys"
                        : "Wheel zooms   ·   drag pans   ·   right click pins a texel   ·   "
                          "Shift-click probes the sampler   ·   F1 lists the keys",
                    room - text_width(speed) - px(20)),
             color::faint);
    }
    if (!speed.empty() && ImGui::GetItemRectSize().x + text_width(speed) + px(16) < room) {
        align_right(text_width(speed) + px(100));
        text(speed, color::muted);
        describe("speed", fmt::format("The input's and the output's bytes over the kernel's time, "
                                      "with its checks if they are on. "
                                      "A plain copy on this device reads and writes {:.0f} GB/s.",
                                      model.snapshot->copy_rate / 1e9));
    }
    const double percent = model.view.camera.zoom * 100;
    const std::string zoom = fmt::format("zoom {:.{}f}%", percent, percent < 10 ? 1 : 0);
    align_right(text_width(zoom));
    text(zoom, color::muted);
}

}  // namespace texscope::ui
