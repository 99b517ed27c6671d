// Where the interface is drawn: a GLFW window, or a canvas when there is no display.
#pragma once

#include "gl/context.h"
#include "ui/shell/keys.h"

namespace texscope::ui {

struct ScreenEvents {
    std::vector<KeyPress> keys;
    std::vector<std::string> dropped_files;
    bool close_requested = false;
};

/// Its GL context is current on the thread that made it, which is the only one to use it.
class Screen {
  public:
    Screen() = default;
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    virtual ~Screen() = default;

    virtual GlContext& context() = 0;
    virtual float scale() const = 0;
    virtual Size size() const = 0;
    virtual Size pixels() const = 0;
    virtual void set_title(const std::string& title) = 0;

    /// Needs an ImGui context, which must outlive detach.
    virtual void attach_imgui() = 0;
    virtual void detach_imgui() = 0;
    /// Returns early on input or wake. Returns whether there was input.
    virtual bool wait(double seconds) = 0;
    /// Safe from any thread.
    virtual void wake() = 0;
    /// Gives ImGui this frame's input.
    virtual ScreenEvents begin_frame() = 0;
    virtual void bind() = 0;
    virtual void present() = 0;
};

/// Without a size, one that suits the monitor. Throws SystemError.
std::unique_ptr<Screen> open_window(std::optional<Size> size);
/// The display's kind of context, current, with no window to see. Throws SystemError.
std::unique_ptr<GlContext> open_hidden_context();
/// `context` is current.
std::unique_ptr<Screen> open_offscreen(Size size, std::unique_ptr<GlContext> context);

}  // namespace texscope::ui
