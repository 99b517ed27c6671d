#include "ui/shell/window_command.h"

#include <imgui_impl_opengl3.h>

#include "pipeline/recovery.h"
#include "platform/files.h"
#include "platform/library.h"
#include "ui/shell/app.h"

namespace texscope::ui {
namespace {

class ImGuiScope {
  public:
    ImGuiScope(Screen& screen, float scale) : screen_(screen) {
        ImGui::CreateContext();
        apply_theme(scale);
        screen.attach_imgui();
        if (!ImGui_ImplOpenGL3_Init("#version 330 core"))
            throw SystemError("Dear ImGui cannot load OpenGL; install libgl1");
    }
    ImGuiScope(const ImGuiScope&) = delete;
    ImGuiScope& operator=(const ImGuiScope&) = delete;
    ~ImGuiScope() {
        ImGui_ImplOpenGL3_Shutdown();
        screen_.detach_imgui();
        ImGui::DestroyContext();
    }

  private:
    Screen& screen_;
};

/// Takes effect only before the first GL call.
void choose_gl_after_incident() {
    const RecoveryMemory* const recovery = RecoveryMemory::inherited();
    const std::optional<Incident> incident =
        recovery != nullptr ? recovery->incident() : std::nullopt;
    if (!incident || !must_avoid_gpu_gl(*incident, load_session(*recovery).value_or(Session())))
        return;
    try {
        const Library mesa({"libGLX_mesa.so.0"});
        setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa", 1);
        unsetenv("__NV_PRIME_RENDER_OFFLOAD");
    } catch (const SystemError&) {
        return;  // a late window is better than none
    }
}

/// With a display, a screenshot uses the GL that the window would, so that it shows the same.
std::unique_ptr<Screen> screen_for_screenshot(Size size) {
    try {
        return open_offscreen(size, open_hidden_context());
    } catch (const SystemError&) {
        return open_offscreen(size, make_offscreen_context(OffscreenChoice::any));
    }
}

}  // namespace

int window_command(const WindowOptions& options, Log& log) {
    if (!options.state_file.empty()) require_writable(options.state_file);
    choose_gl_after_incident();
    const bool interactive = options.screenshot.empty();
    Preferences preferences = interactive ? load_preferences(log) : Preferences();
    const std::unique_ptr<Screen> screen =
        interactive
            ? open_window(options.window_size ? options.window_size : preferences.window_size)
            : screen_for_screenshot(options.window_size.value_or(Size{1280, 720}));
    const GlReporting reporting(log);
    const ImGuiScope imgui(*screen, static_cast<float>(options.scale.value_or(screen->scale())));
    App app(*screen, options, std::move(preferences), log);
    return interactive ? app.run_interactively() : app.take_screenshot();
}

}  // namespace texscope::ui
