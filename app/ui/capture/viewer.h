// The mode that shows a capture. Its engine only holds stills: it compiles nothing, runs nothing
// and never starts CUDA.
#pragma once

#include "cli/options.h"
#include "replay/replay.h"
#include "ui/capture/source_tab.h"
#include "ui/capture/texel_track.h"
#include "ui/interop/interop_tab.h"
#include "ui/shell/mode.h"
#include "ui/shell/screen.h"
#include "ui/viewer/log_panel.h"
#include "ui/viewer/views.h"
#include "ui/widgets/file_dialog.h"

namespace texscope::ui {

class CaptureViewer final : public Mode {
  public:
    /// Throws FileError.
    CaptureViewer(Screen& screen, const std::filesystem::path& path, Preferences& preferences);

    /// Takes the call and the view from the command line.
    void start_as_asked(const Options& options);
    /// Starts at the last call of a function or kernel with this name, unless there is an error to
    /// see.
    void start_at(std::string title) { asked_title_ = std::move(title); }
    const std::filesystem::path& folder() const { return model_.capture().folder; }
    /// The launch that the user has sent to the workbench, once its files are written.
    std::optional<Replay> take_replay();

    Model& model() override { return model_; }
    /// Throws UsageError if a screenshot was asked of a call that there is not.
    void follow() override;
    void press(KeyPress key, bool typing) override;
    void draw() override;
    bool has_news() override;
    bool is_waiting() const override;
    bool is_settled() const override;
    std::string title() const override;
    Json state() const override;
    std::vector<Finding> findings() const override { return model_.recording.findings(); }

  private:
    void read_on();
    void choose_call();
    void follow_range();
    void start_replay();
    void update_engine();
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
    FileDialog files_;
    std::shared_ptr<trace::SnapshotFiles> snapshot_files_;
    std::unique_ptr<GlContext> engine_context_;
    Engine engine_;

    std::optional<u64> asked_call_;  // from 1
    std::string asked_title_;
    bool must_have_asked_call_ = false;
    std::size_t notes_logged_ = 0;
    bool failure_logged_ = false;
    u64 drawn_revision_ = 0;
    std::optional<StillsRequest> sent_stills_;
    double stills_sent_at_ = 0;
    u64 last_command_ = 0;
    Shape shown_shape_;
    /// The range that was last set for the user; while it is still the view's, it may be set again.
    std::optional<Range> automatic_range_;
    std::future<Replay> replay_;
};

}  // namespace texscope::ui
