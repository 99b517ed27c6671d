// The mode in which kernels run: the ping-pong pair, its settings and its source.
#pragma once

#include "replay/replay.h"
#include "ui/interop/interop_tab.h"
#include "ui/shell/mode.h"
#include "ui/shell/screen.h"
#include "ui/shell/window_options.h"
#include "ui/viewer/log_panel.h"
#include "ui/viewer/views.h"
#include "ui/workbench/pass_list.h"
#include "ui/workbench/questions.h"
#include "ui/workbench/source_panel.h"

namespace texscope::ui {

class Workbench final : public Mode {
  public:
    Workbench(Shell& shell, Screen& screen, const WindowOptions& options, Preferences& preferences,
              Log& log);

    WorkbenchModel& model() override { return model_; }
    /// Throws UsageError if the engine cannot start.
    void follow() override;
    void press(KeyPress key, bool typing) override;
    std::vector<KeyHelp> key_help() const override;
    void draw() override;
    bool has_news() override { return engine_.snapshot() != model_.snapshot; }
    bool is_waiting() const override;
    bool is_settled() const override;
    Activity activity() const override;
    std::string title() const override;
    Json state() const override;
    Report report() const override;

    /// Pauses while a capture fills the window, and goes on as it was.
    void leave();
    void come_back();
    /// These wait for the engine's start, so that a failure costs no settings.
    void open(FileChoice file);
    void take(Replay replay, const std::optional<Range>& range);

    /// Puts a lesson's kernel in front of the user's own set-up, and runs `steps` of it.
    void show_lesson(const Workspace& workspace, u64 steps);
    /// Whether the user has turned from the lesson's kernel to another.
    bool has_left_lesson() const {
        return own_ && model_.settings.pass().kernel.source != lesson_kernel_;
    }
    /// The user's own set-up comes back, unless they have chosen a new one.
    void end_lesson();

    /// Saves the preferences, and the user's own set-up as the last workspace. Throws FileError.
    void keep_for_next_start();
    bool has_unsaved_edits() const;

    /// Returns whether the engine has stopped; a kernel cannot be interrupted.
    bool stop(std::chrono::milliseconds patience) { return engine_.stop(patience); }

  private:
    void start();
    /// What the process before this one held, if a kernel has ended it.
    std::optional<Workspace> recover_session();
    /// Saves the set-up among the settings, for File > Recent. Returns whether it could.
    bool set_aside(std::string_view name);
    /// Unless the set-up is itself what an earlier launch has left.
    void keep_before_replay();
    /// It would be replaced at the end, and its files may be missing only for now.
    void set_last_workspace_aside();
    /// Writes unsaved edits to the preferences, where they outlast a kill.
    void keep_edits();
    /// Logs a name in --set or --bind that the kernel lacks, once that has compiled.
    void check_option_names();
    void follow_range();

    /// A built-in that reads 2D textures gives way when a file of another kind is opened.
    void follow_input_kind();
    void pass_recorded_arguments();
    void draw_inspector();
    void draw_compile_progress(const Rect& area);
    void update_engine();
    void keep_session();

    const WindowOptions& options_;
    WorkbenchModel model_;
    Views views_;
    LogPanel log_;
    SourcePanel source_;
    PassList pass_list_;
    InteropTab interop_;
    Questions questions_;
    bool was_editing_ = false;
    bool is_tall_for_editing_ = false;
    std::unique_ptr<GlContext> engine_context_;
    Engine engine_;

    /// While a lesson is shown.
    std::optional<Workspace> own_;
    std::string own_path_;
    std::string lesson_kernel_;
    /// The edits to lessons' kernels, for as long as the window is open.
    std::map<std::string, std::optional<std::string>> lesson_edits_;

    std::optional<Settings> sent_settings_;
    u64 settings_command_ = 0;
    u64 last_command_ = 0;
    std::chrono::steady_clock::time_point answered_at_ = std::chrono::steady_clock::now();
    std::vector<std::function<void()>> when_ready_;
    std::string verdict_;
    /// Whether the last workspace is being tried, and may give way to the opening scene.
    bool can_fall_back_ = false;
    Workspace opening_scene_;
    u64 last_workspace_stamp_ = 0;
    bool avoids_gpu_gl_ = false;
    bool has_checked_names_ = false;
    std::string shown_input_;
    std::string fitted_input_;

    bool checks_new_range_ = false;
    Settings kept_settings_;
    ViewSettings kept_view_;
    Target kept_target_;
    u64 kept_log_revision_ = ~u64{0};
};

}  // namespace texscope::ui
