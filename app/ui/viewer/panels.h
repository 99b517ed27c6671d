// The panels that keep no state of their own. Each draws into the current ImGui window.
#pragma once

#include "ui/shell/model.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {

void draw_top_bar(Model& model);
void draw_display_bar(Model& model);
void draw_status_bar(const Model& model);

// The sidebar's sections.
void draw_device_section(Model& model);
void draw_texture_section(Model& model);
void draw_sampler_section(Model& model);
void draw_kernel_section(Model& model);
void draw_parameter_sections(Model& model);
void draw_launch_section(Model& model);
void draw_checks_section(Model& model);

// The inspector's tabs.
/// `draw_plot` fills the space beside a pinned texel's values.
void draw_texel_tab(Model& model, const std::function<void()>& draw_plot);
void draw_history_tab(Model& model);
void draw_sampler_tab(Model& model);
void draw_histogram_tab(Model& model);

/// The pinned texel over the latest steps.
void draw_trail(const Model& model);
/// At least two points, evenly spaced across the box.
void plot_trail(std::span<const TrailPoint> trail, const Format& format, const Shading& shading,
                const Rect& box, std::string_view caption);

/// Keys, and what they do.
using KeyHelp = std::pair<std::string_view, std::string_view>;
/// Go to texel, the list of keys, and About.
void draw_dialogs(Model& model, std::span<const KeyHelp> further_keys = {});

/// All formats as a grid. `automatic` labels an entry for none; without it there is no such entry.
void format_picker(const std::string& name, const Format* chosen, const Format* in_effect,
                   std::string_view automatic, const std::function<void(const Format*)>& choose);
/// A table of a fetch's texels and weights.
void draw_tap_table(const std::vector<Tap>& taps, TexelLayout layout);

/// The range of the finite values in the shown channels of both panes, once they have been
/// measured.
std::optional<Range> measured_range(const Model& model);

}  // namespace texscope::ui
