// The capture's own copy of a source file, to read, at the caller's line or the kernel's.
#pragma once

#include "ui/capture/capture_model.h"
#include "ui/widgets/source_lines.h"

namespace texscope::ui {

class CaptureSourceTab {
  public:
    void draw(CaptureModel& model);
    bool is_whole() const { return is_whole_; }
    int marked_line() const { return shown_.line; }

  private:
    void draw_lesson_source(CaptureModel& model);
    void draw_lines(const CaptureModel& model);
    void turn_to(const trace::Capture& capture, const trace::Place& place);

    /// Whether launches show their kernel rather than their caller.
    bool prefers_kernel_ = false;
    SourceLine shown_;
    std::string copy_;
    std::string text_;
    std::string problem_;
    SourceLines lines_;
    bool is_whole_ = true;
    std::size_t places_seen_ = 0;
    bool wants_line_in_view_ = false;
};

}  // namespace texscope::ui
