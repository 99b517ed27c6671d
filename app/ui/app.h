// The window as a client of the engine: one frame after another, until it is closed.
#pragma once

#include "cli/options.h"
#include "pipeline/recovery.h"
#include "ui/main_window.h"
#include "ui/screen.h"

namespace texscope::ui {

class App {
  public:
    /// ImGui is set up on `screen`, and outlives this object.
    App(Screen& screen, const Options& options, Preferences preferences, Log& log);

    /// Each returns the exit status.
    int run_interactively();
    int take_screenshot();

  private:
    void start();
    void shelve_last_edits();
    void draw_frame();
    void follow_engine();
    void update_engine();
    InspectionRequest inspection_request() const;
    /// Whether the engine has answered all that it was asked, and the panes show it.
    bool is_settled() const;
    void keep_session();

    Screen& screen_;
    const Options& options_;
    Model model_;
    MainWindow window_;
    std::unique_ptr<GlContext> engine_context_;
    Engine engine_;

    std::optional<Settings> sent_settings_;
    u64 settings_command_ = 0;
    u64 last_command_ = 0;
    /// Whether the last workspace is being tried, and may give way to the opening scene.
    bool can_fall_back_ = false;
    bool recovering_ = false;
    bool avoids_gpu_gl_ = false;
    std::string title_;
    std::string shown_input_;
    bool checks_new_range_ = false;
    Settings kept_settings_;
    ViewSettings kept_view_;
    Target kept_target_;
    u64 kept_log_revision_ = ~u64{0};
};

}  // namespace texscope::ui
