// The kernel's source, highlighted and editable, with findings in the margin.
#pragma once

#include "ui/shell/model.h"
#include "ui/widgets/source_lines.h"

namespace texscope::ui {

class SourcePanel {
  public:
    void draw(Model& model);
    /// The line that was last brought into view.
    int marked_line() const { return marked_line_; }

  private:
    void follow_source(Model& model);
    void draw_header(Model& model);
    void draw_editor(Model& model);
    void draw_cursor(float gutter);

    std::string file_;        // the one that is shown
    bool is_header_ = false;  // headers are shown, and edited elsewhere
    std::string text_;
    std::string source_shown_;  // of the kernel, to notice another
    SourceLines lines_;
    int editor_generation_ = 0;  // ImGui keeps its own copy of an active field until its id changes
    int cursor_ = 0;
    int cursor_before_ = 0;
    int marked_line_ = 0;
    int line_to_reveal_ = 0;
    int reveal_frames_ = 0;
};

}  // namespace texscope::ui
