// The panels of both modes that keep no state of their own. Each draws into the current ImGui
// window.
#pragma once

#include "ui/shell/model.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {

void draw_display_bar(Model& model);

/// What a mode says in the status bar.
struct StatusText {
    std::string_view hint;  // while the pointer is over no texel
    std::string speed;
    std::string speed_tooltip;
    /// Whether an answer about the texel under the pointer is long in coming.
    bool is_slow = false;
};
void draw_status_bar(const Model& model, const StatusText& status);

// The inspector's tabs.
/// `draw_plot` fills the space beside a pinned texel's values.
void draw_texel_tab(Model& model, const std::function<void()>& draw_plot);

void draw_sampler_tab(Model& model);
void draw_histogram_tab(Model& model);

/// The pinned texel over the latest steps.
void draw_trail(const Model& model);
/// At least two points, evenly spaced across the box.
void plot_trail(std::span<const TrailPoint> trail, const Format& format, const Shading& shading,
                const Rect& box, std::string_view caption);

/// A table of a fetch's texels and weights.
void draw_tap_table(const std::vector<Tap>& taps, TexelLayout layout);

}  // namespace texscope::ui
