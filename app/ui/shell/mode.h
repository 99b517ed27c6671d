// What fills the window: the workbench, or a capture.
#pragma once

#include "core/json.h"
#include "report/report.h"
#include "ui/shell/keys.h"

namespace texscope::ui {

/// Whether the mode makes frames of its own, as a running kernel does.
struct Activity {
    bool is_running = false;
    bool is_idle = true;
    u64 frames = 0;
};

class Mode {
  public:
    Mode() = default;
    Mode(const Mode&) = delete;
    Mode& operator=(const Mode&) = delete;
    virtual ~Mode() = default;

    virtual Model& model() = 0;
    /// Before each frame: takes in what other threads and processes have done.
    virtual void follow() = 0;
    virtual void press(KeyPress key, bool typing) = 0;
    virtual std::vector<KeyHelp> key_help() const = 0;
    /// Draws the panels, and passes on what they have changed.
    virtual void draw() = 0;

    /// Whether there is something to draw, although there was no input.
    virtual bool has_news() = 0;
    /// Whether something is under way that will not wake the window by itself.
    virtual bool is_waiting() const = 0;
    /// Whether all that was asked has been answered, and the panes show it.
    virtual bool is_settled() const = 0;
    virtual Activity activity() const { return {}; }

    virtual std::string title() const = 0;
    /// For the state file.
    virtual Json state() const = 0;
    /// For --screenshot's output and exit status.
    virtual Report report() const = 0;
};

}  // namespace texscope::ui
