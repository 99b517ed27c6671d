// The mode that steps through one thread of a launch.
#pragma once

#include "ui/debug/debug_panels.h"
#include "ui/shell/mode.h"
#include "ui/shell/screen.h"
#include "ui/viewer/views.h"
#include "ui/widgets/notice.h"

namespace texscope::ui {

class DebugView final : public Mode {
  public:
    DebugView(Shell& shell, Screen& screen, DebugStart start, Preferences& preferences)
        : log_(print_log_entry),
          model_(std::move(start), shell, log_, preferences, [&screen] { screen.wake(); }) {}

    DebugModel& model() override { return model_; }
    void follow() override { model_.follow(); }
    void press(KeyPress key, bool typing) override;
    std::vector<KeyHelp> key_help() const override;
    void draw() override;
    bool has_news() override {
        return model_.worker().has_news() || !model_.texels.has_answered(model_.request());
    }
    /// The worker wakes the window.
    bool is_waiting() const override { return false; }
    bool is_settled() const override {
        return !model_.worker().is_busy() && model_.texels.has_answered(model_.request());
    }
    std::string title() const override;
    Json state() const override;
    Report report() const override;

  private:
    void draw_inspector();
    std::string pane_status(Side side) const;

    Log log_;
    DebugModel model_;
    Views views_;
    DebugSource source_;
    Notice notice_;
};

}  // namespace texscope::ui
