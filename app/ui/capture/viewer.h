// The mode that shows a capture. It compiles nothing, runs nothing and never starts CUDA.
#pragma once

#include "replay/replay.h"
#include "ui/capture/source_tab.h"
#include "ui/capture/texel_track.h"
#include "ui/interop/interop_tab.h"
#include "ui/shell/mode.h"
#include "ui/shell/screen.h"
#include "ui/shell/window_options.h"
#include "ui/viewer/log_panel.h"
#include "ui/viewer/views.h"

namespace texscope::ui {

class CaptureViewer final : public Mode {
  public:
    /// Throws FileError.
    CaptureViewer(Shell& shell, Screen& screen, const std::filesystem::path& path,
                  Preferences& preferences);

    /// Takes the call and the view from the command line.
    void start_as_asked(const WindowOptions& options);
    /// Starts at the last call of a function or kernel with this name, unless a call has failed or
    /// a launch has an error.
    void start_at(std::string title) { asked_title_ = std::move(title); }
    /// When the program has ended, its launch goes to the workbench, unless a call has a mistake.
    void end_in_workbench() { ends_in_workbench_ = true; }
    const std::filesystem::path& folder() const { return model_.capture().folder; }

    CaptureModel& model() override { return model_; }
    /// Throws UsageError if a screenshot was asked of a call that there is not.
    void follow() override;
    void press(KeyPress key, bool typing) override;
    std::vector<KeyHelp> key_help() const override;
    void draw() override;
    bool has_news() override;
    bool is_waiting() const override;
    bool is_settled() const override;
    std::string title() const override;
    Json state() const override;
    Report report() const override;

  private:
    void read_on();
    void choose_call();
    void follow_range();

    InspectionRequest request() const;
    bool shows_track() const;
    void draw_inspector();
    std::string pane_status(Side side) const;
    LogContents log_contents();

    Log log_;
    CaptureModel model_;
    Views views_;
    LogPanel log_panel_;
    CaptureSourceTab source_;
    TexelTrack track_;
    InteropTab interop_;

    std::optional<u64> asked_call_;  // from 1
    std::string asked_title_;
    bool must_have_asked_call_ = false;
    bool ends_in_workbench_ = false;
    std::size_t notes_logged_ = 0;
    bool failure_logged_ = false;
    u64 drawn_revision_ = 0;

    Shape shown_shape_;
    /// The range that was last set for the user; while it is still the view's, it may be set again.
    std::optional<Range> automatic_range_;
};

}  // namespace texscope::ui
