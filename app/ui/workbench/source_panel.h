// The kernel's source, highlighted and editable, with findings in the margin.
#pragma once

#include "ui/widgets/code_editor.h"
#include "ui/workbench/workbench_model.h"

namespace texscope::ui {

class SourcePanel {
  public:
    void draw(WorkbenchModel& model);
    /// The line that was last brought into view.
    int revealed_line() const { return line_to_reveal_; }
    int marked_line() const { return marked_line_; }
    const std::string& file() const { return file_; }

  private:
    void follow_source(WorkbenchModel& model);
    /// Scrolls to `line`, which is in the kernel's own file or in a header.
    void turn_to(const WorkbenchModel& model, const std::string& file, int line);
    /// Only one file can have unsaved edits.
    bool is_read_only(const KernelChoice& kernel) const;
    void draw_header(WorkbenchModel& model);
    void draw_editor(WorkbenchModel& model);

    std::string file_;  // the one that is shown
    bool is_header_ = false;
    u64 header_stamp_ = 0;
    u64 focus_revision_ = 0;
    CodeEditor editor_;
    std::array<std::string, 2> kernel_shown_;  // its source and entry, to notice another

    int marked_line_ = 0;
    int line_to_reveal_ = 0;
    int reveal_frames_ = 0;
};

}  // namespace texscope::ui
