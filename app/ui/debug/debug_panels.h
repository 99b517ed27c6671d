// The debugger's panels. Each draws into the current ImGui window.
#pragma once

#include "ui/debug/debug_model.h"
#include "ui/widgets/source_lines.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {

void draw_debug_top_bar(DebugModel& model);
void draw_debug_pane_header(DebugModel& model, Side side, const Rect& area);
void draw_variables_tab(DebugModel& model);
/// `x = 3, y = 4.5`: what the step's line sets.
std::string effects_of(const debug::ThreadTrace& trace, u32 step);

/// The source, with the call stack above it, counts and breakpoints in its margin, and values after
/// its lines.
class DebugSource {
  public:
    void draw(DebugModel& model);
    /// By line.
    const std::map<int, std::string>& values_shown() const { return values_; }

  private:
    void follow(const DebugModel& model);
    void draw_lines(DebugModel& model);
    void draw_margin(DebugModel& model, const SourceLine& line, ImVec2 corner) const;
    void draw_value(int line, ImVec2 text_start, bool is_current, bool is_pointed_at) const;
    void handle_pointer(DebugModel& model, const SourceLine& line, ImVec2 text_start) const;

    std::string file_;
    std::string text_;
    std::vector<std::string_view> rows_;
    SourceLines lines_;
    u64 revision_ = 0;
    int frames_to_reveal_ = 0;
    std::map<int, std::string> values_;
};

}  // namespace texscope::ui
