// The window: one frame after another until it is closed, of the workbench or of a capture.
#pragma once

#include "ui/capture/viewer.h"
#include "ui/doctor/doctor_panel.h"
#include "ui/lesson/lesson_session.h"
#include "ui/workbench/workbench.h"

namespace texscope::ui {

class App {
  public:
    /// ImGui is set up on `screen`, and outlives this object.
    App(Screen& screen, const Options& options, Preferences preferences, Log& log);

    /// Each returns the exit status.
    int run_interactively();
    int take_screenshot();

  private:
    void show_workbench();
    void show_capture();
    /// Throws FileError, and then nothing has changed.
    void open_capture(const std::string& path);
    /// Between frames, as a frame's draw list names the textures of its mode.
    void switch_modes();
    // In app_lessons.cpp.
    /// Throws Error, and then nothing has changed.
    void open_lesson(const std::string& name);
    void follow_lesson();
    void show_lesson();
    void close_lesson();
    Json state() const;

    void draw_frame();
    bool is_settled() const;
    /// If the window is asked to close, keeps what the next start needs.
    bool closes();

    Screen& screen_;
    const Options& options_;
    Preferences preferences_;
    Log& log_;
    /// It is made when it is first shown, so that viewing a capture compiles and runs nothing.
    std::unique_ptr<Workbench> workbench_;
    std::unique_ptr<CaptureViewer> capture_;
    std::unique_ptr<LessonSession> lesson_;
    /// A lesson's program; the user's own capture stays open behind it.
    std::unique_ptr<CaptureViewer> lesson_capture_;
    DoctorPanel doctor_;
    Mode* mode_ = nullptr;
    std::string title_;
    double frame_seconds_ = 0;
    bool wants_relaunch_ = false;
    bool has_warned_of_loss_ = false;
};

}  // namespace texscope::ui
