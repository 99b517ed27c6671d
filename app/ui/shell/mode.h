// What fills the window: the workbench, or a capture. Each is the client of an engine of its own.
#pragma once

#include "core/json.h"
#include "ui/shell/keys.h"

namespace texscope::ui {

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
    /// Draws the panels, and sends the engine what they have changed.
    virtual void draw() = 0;

    /// Whether there is something to draw, although there was no input.
    virtual bool has_news() = 0;
    /// Whether something is under way that will not wake the window by itself.
    virtual bool is_waiting() const = 0;
    /// Whether the engine has answered all that it was asked, and the panes show it.
    virtual bool is_settled() const = 0;

    virtual std::string title() const = 0;
    /// For the state file.
    virtual Json state() const = 0;
    /// For --screenshot's output and exit status.
    virtual std::vector<Finding> findings() const = 0;
};

/// What the views and tabs need to know in this frame.
InspectionRequest inspection_request(const Model& model, bool wants_statistics);

}  // namespace texscope::ui
