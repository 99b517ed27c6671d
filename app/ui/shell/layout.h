// Lays the panels out, with splitters between them. The workbench and a capture fill the same
// frame.
#pragma once

#include "ui/shell/model.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {

/// Each draws into the current ImGui window.
struct Panels {
    std::function<void()> top_bar;
    std::function<void()> status_bar;
    std::function<void()> sidebar;      // may be null
    std::function<void()> picture_bar;  // above the display bar; may be null
    std::function<void()> display_bar;
    std::function<void(const std::array<Rect, 2>&)> views;
    std::function<void()> log;
    std::function<void()> inspector;
    /// The mode's own; may be null.
    std::function<void()> dialogs;
    /// Shows the inspector at full size, overriding the saved layout.
    bool inspector_is_tall = false;
    /// Above all else of the pictures; may be null.
    std::function<void()> pass_list;
    /// If it is not null, all that stands beside the sidebar.
    std::function<void()> page;
};

/// Fills the screen.
void draw_panels(Layout& layout, const Panels& panels);

/// A row of tabs, and below it the `contents` of the chosen one.
void draw_tabs(Model& model, std::span<const Tab> tabs, const std::function<void()>& contents);

}  // namespace texscope::ui
