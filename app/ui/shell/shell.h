// What a panel can ask of the window as a whole.
#pragma once

#include "ui/widgets/file_request.h"

namespace texscope::ui {

class LessonSession;
struct DebugStart;

enum class Dialog { go_to_texel, keys, about, doctor, run_program };

/// What changes the mode happens before the next frame, as this one still draws the mode's
/// textures.
class Shell {
  public:
    Shell() = default;
    Shell(const Shell&) = delete;
    Shell& operator=(const Shell&) = delete;
    virtual ~Shell() = default;

    /// A picture, a kernel, a workspace or a capture.
    virtual void open(FileChoice file) = 0;
    virtual void ask_for_file(FileRequest request) = 0;
    virtual void show_dialog(Dialog dialog) = 0;
    /// Between the workbench and the capture.
    virtual void switch_mode() = 0;
    virtual void close_capture() = 0;
    virtual void open_lesson(std::string name) = 0;
    virtual void close_lesson() = 0;
    virtual void debug(DebugStart start) = 0;
    virtual void stop_debugging() = 0;
    virtual void quit() = 0;

    /// Of the user's capture; empty if none is open.
    virtual std::string capture_title() const = 0;
    /// Null unless one is shown.
    virtual LessonSession* lesson() const = 0;
    /// Whether the workbench's file has a `main`.
    virtual bool has_program() const = 0;
};

}  // namespace texscope::ui
