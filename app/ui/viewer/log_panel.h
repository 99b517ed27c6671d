// The findings that hold now, and below them the messages so far.
#pragma once

#include "ui/shell/model.h"
#include "ui/widgets/notice.h"

namespace texscope::ui {

struct LogContents {
    std::span<const Finding> findings;
    /// Goes to where a finding that was clicked points.
    std::function<void(const Finding&)> show;
    /// Said while no finding is worse than a note.
    std::string verdict;
    bool is_reassuring = false;
    /// Draws buttons beside a finding, whose control has this name; may be null.
    std::function<void(const Finding&, const std::string& name)> draw_actions;
};

class LogPanel {
  public:
    void draw(Model& model, const LogContents& contents);

  private:
    void draw_header(Model& model, std::span<const Finding> findings);
    void draw_messages();

    std::vector<LogEntry> entries_;
    Notice notice_;
    u64 revision_ = 0;
    float findings_height_ = 0;
};

}  // namespace texscope::ui
