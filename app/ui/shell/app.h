// The window: one frame after another until it is closed, of the workbench or of a capture.
#pragma once

#include "ui/capture/viewer.h"
#include "ui/debug/debug_view.h"
#include "ui/doctor/doctor_panel.h"
#include "ui/lesson/lesson_session.h"
#include "ui/program/program_offer.h"
#include "ui/widgets/file_dialog.h"
#include "ui/workbench/workbench.h"

namespace texscope::ui {

class App final : private Shell {
  public:
    /// ImGui is set up on `screen`, and outlives this object.
    App(Screen& screen, const WindowOptions& options, Preferences preferences, Log& log);

    /// Each returns the exit status.
    int run_interactively();
    int take_screenshot();

  private:
    void open(FileChoice file) override;
    void ask_for_file(FileRequest request) override { files_.open(std::move(request)); }
    void show_dialog(Dialog dialog) override;
    void switch_mode() override;
    void close_capture() override;
    void open_lesson(std::string name) override;
    void close_lesson() override;
    void debug(DebugStart start) override;
    void stop_debugging() override;
    void quit() override { is_quitting_ = true; }
    std::string capture_title() const override { return capture_ ? capture_->title() : ""; }
    LessonSession* lesson() const override { return lesson_.get(); }
    bool has_program() const override { return program_.has_program(); }

    void before_next_frame(std::function<void()> change) { changes_.push_back(std::move(change)); }
    void set_mode(Mode& mode);
    void show_workbench();
    void show_capture();
    /// Throws FileError, and then nothing has changed.
    void open_capture(const std::string& path);
    void change_modes();
    void follow_program();
    // In app_debugger.cpp.
    void leave_debugger();
    void follow_debugger();
    // In app_lessons.cpp.
    /// Throws Error, and then nothing has changed.
    void load_lesson(const std::string& name);
    void follow_lesson();
    void show_lesson();
    /// Leaves the workbench in front. Does nothing without a lesson.
    void end_lesson();
    Json state() const;

    void draw_frame();
    bool is_settled() const;
    /// If the window is asked to close, keeps what the next start needs.
    bool closes();

    Screen& screen_;
    const WindowOptions& options_;
    Preferences preferences_;
    Log& log_;
    /// It is made when it is first shown, so that viewing a capture compiles and runs nothing.
    std::unique_ptr<Workbench> workbench_;
    std::unique_ptr<CaptureViewer> capture_;
    std::unique_ptr<LessonSession> lesson_;
    /// A lesson's program; the user's own capture stays open behind it.
    std::unique_ptr<CaptureViewer> lesson_capture_;
    std::unique_ptr<DebugView> debugger_;
    /// The mode that the debugger goes back to.
    Mode* debugged_ = nullptr;
    /// From the command line, once the launch has run.
    std::optional<DebugSubject> asked_subject_;
    DoctorPanel doctor_;
    ProgramOffer program_;
    FileDialog files_;
    std::optional<Dialog> dialog_;
    std::vector<std::function<void()>> changes_;
    bool is_quitting_ = false;
    Mode* mode_ = nullptr;
    std::string title_;
    double frame_seconds_ = 0;
    bool wants_relaunch_ = false;
    bool has_warned_of_loss_ = false;
};

}  // namespace texscope::ui
