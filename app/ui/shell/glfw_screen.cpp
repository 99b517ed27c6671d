#include <fmt/format.h>
#include <glad/gl.h>

// After GLAD, which stands in for GL/gl.h.
#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_internal.h>

#include <deque>
#include <utility>

#include "core/error.h"
#include "ui/shell/screen.h"
#include "ui/widgets/imgui_compat.h"

namespace texscope::ui {
namespace {

// Since 1.87, ImGui queues input itself, and spreads it over frames.
#if IMGUI_VERSION_NUM >= 18700
constexpr bool imgui_queues_input = true;
bool has_queued_input() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }
#else
constexpr bool imgui_queues_input = false;
bool has_queued_input() { return false; }
#endif

[[noreturn]] void fail(std::string_view what) {
    const char* reason = nullptr;
    glfwGetError(&reason);
    throw SystemError(
        fmt::format("{} ({})", what, reason != nullptr ? reason : "GLFW gives no reason"));
}

/// A window, hidden at first, and its context.
class GlfwContext final : public GlContext {
  public:
    GlfwContext(Size size, GLFWwindow* share) {
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        glfwWindowHint(GLFW_DEPTH_BITS, 0);
        glfwWindowHint(GLFW_STENCIL_BITS, 0);
        // The desktop finds the icon by these.
        glfwWindowHintString(GLFW_X11_CLASS_NAME, "texscope");
        glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "texscope");
        window_ = glfwCreateWindow(size.width, size.height,
                                   share == nullptr ? "texscope" : "engine", nullptr, share);
        if (window_ == nullptr) fail("cannot open a window with OpenGL 3.3");
    }
    ~GlfwContext() override { glfwDestroyWindow(window_); }

    GLFWwindow* window() const { return window_; }
    void make_current() override { glfwMakeContextCurrent(window_); }
    void release() override { glfwMakeContextCurrent(nullptr); }
    std::unique_ptr<GlContext> make_sibling() override {
        return std::make_unique<GlfwContext>(Size{16, 16}, window_);
    }

  private:
    GLFWwindow* window_;
};

void start_glfw() {
    if (glfwInit() != GLFW_TRUE)
        fail("there is no display to open a window on; --screenshot FILE draws it without one");
}

void load_gl(GlfwContext& context) {
    context.make_current();
    if (gladLoadGL(glfwGetProcAddress) == 0) fail("cannot load OpenGL");
}

Size size_for_monitor() {
    GLFWmonitor* const monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode* const mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
    if (mode == nullptr) return {1280, 720};
    return {std::max(std::min(1280, mode->width), mode->width * 4 / 5),
            std::max(std::min(720, mode->height), mode->height * 4 / 5)};
}

class GlfwScreen final : public Screen {
  public:
    explicit GlfwScreen(Size size) : context_(size, nullptr) {
        load_gl(context_);
        glfwSwapInterval(1);
        glfwSetWindowSizeLimits(window(), 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
        glfwShowWindow(window());
    }

    GlContext& context() override { return context_; }
    void set_title(const std::string& title) override {
        glfwSetWindowTitle(window(), title.c_str());
    }

    float scale() const override {
        float scale = 1;
        glfwGetWindowContentScale(window(), &scale, nullptr);
        // Where the framebuffer is denser than the window's coordinates, that is scale already.
        return scale * static_cast<float>(size().width) /
               static_cast<float>(std::max(pixels().width, 1));
    }
    Size size() const override { return measured(glfwGetWindowSize); }
    Size pixels() const override { return measured(glfwGetFramebufferSize); }

    void attach_imgui() override {
        glfwSetWindowUserPointer(window(), this);
        glfwSetCursorPosCallback(window(),
                                 [](GLFWwindow* w, double, double) { of(w).had_input_ = true; });
        glfwSetMouseButtonCallback(window(),
                                   [](GLFWwindow* w, int, int, int) { of(w).had_input_ = true; });
        glfwSetScrollCallback(window(),
                              [](GLFWwindow* w, double, double) { of(w).had_input_ = true; });
        glfwSetCursorEnterCallback(window(), [](GLFWwindow* w, int) { of(w).had_input_ = true; });
        glfwSetWindowRefreshCallback(window(), [](GLFWwindow* w) { of(w).had_input_ = true; });
        glfwSetWindowCloseCallback(window(), [](GLFWwindow* w) { of(w).had_input_ = true; });
        glfwSetDropCallback(window(), [](GLFWwindow* w, int count, const char** paths) {
            of(w).dropped_.insert(of(w).dropped_.end(), paths, paths + count);
            of(w).had_input_ = true;
        });
        ImGui_ImplGlfw_InitForOpenGL(window(), true);
        // These replace ImGui's own, which get the events through them.
        glfwSetKeyCallback(window(),
                           [](GLFWwindow* w, int key, int code, int action, int modifiers) {
                               of(w).take({key, code, action, modifiers, 0});
                           });
        glfwSetCharCallback(window(), [](GLFWwindow* w, unsigned character) {
            of(w).take({0, 0, 0, 0, character});
        });
    }
    void detach_imgui() override { ImGui_ImplGlfw_Shutdown(); }

    bool wait(double seconds) override {
        if (seconds > 0 && typed_.empty() && !has_queued_input()) {
            glfwWaitEventsTimeout(seconds);
        } else {
            glfwPollEvents();
        }
        return std::exchange(had_input_, false) || !typed_.empty() || has_queued_input();
    }
    void wake() override { glfwPostEmptyEvent(); }

    ScreenEvents begin_frame() override {
        ScreenEvents events{{}, std::exchange(dropped_, {}), glfwWindowShouldClose(window()) != 0};
        glfwSetWindowShouldClose(window(), GLFW_FALSE);
        pass_on_typing(events.keys);
        ImGui_ImplGlfw_NewFrame();
        return events;
    }

    void bind() override {
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, pixels().width, pixels().height);
    }
    void present() override { glfwSwapBuffers(window()); }

  private:
    struct Typed {
        int key, scan_code, action, modifiers;
        unsigned character;  // 0 for a key event
    };

    static GlfwScreen& of(GLFWwindow* window) {
        return *static_cast<GlfwScreen*>(glfwGetWindowUserPointer(window));
    }
    GLFWwindow* window() const { return context_.window(); }

    Size measured(void (*measure)(GLFWwindow*, int*, int*)) const {
        Size size;
        measure(window(), &size.width, &size.height);
        return size;
    }

    void give_to_imgui(const Typed& event) const {
        if (event.character != 0) return ImGui_ImplGlfw_CharCallback(window(), event.character);
        ImGui_ImplGlfw_KeyCallback(window(), event.key, event.scan_code, event.action,
                                   event.modifiers);
    }

    void take(const Typed& event) {
        typed_.push_back(event);
        if (imgui_queues_input) give_to_imgui(event);
    }

    /// ImGui 1.86 sees only which keys are down at each frame, so a key that comes and goes between
    /// two slow frames would be lost. A frame therefore takes events only up to a key that is no
    /// letter.
    void pass_on_typing(std::vector<KeyPress>& presses) {
        for (bool first = true; !typed_.empty(); first = false) {
            const Typed event = typed_.front();
            const bool pressed = event.character == 0 && event.action != GLFW_RELEASE;
            const bool is_command =
                pressed &&
                (event.key >= GLFW_KEY_ESCAPE || (event.modifiers & GLFW_MOD_CONTROL) != 0) &&
                event.key != GLFW_KEY_LEFT_SHIFT;
            if (is_command && !first) return;
            typed_.pop_front();
            if (!imgui_queues_input) give_to_imgui(event);
            if (event.character != 0) continue;
            const char* const name =
                pressed && event.key > GLFW_KEY_SPACE && event.key < GLFW_KEY_ESCAPE
                    ? glfwGetKeyName(event.key, 0)
                    : nullptr;
            const bool is_letter =
                name != nullptr && ((name[0] >= 'a' && name[0] <= 'z') || name[0] == '.');
            if (pressed)
                presses.push_back({is_letter ? std::toupper(name[0]) : event.key, event.modifiers,
                                   event.action == GLFW_REPEAT});
            // A release gets a frame of its own too, or the same key's next press would not show.
            if (is_command ||
                (!pressed && event.key >= GLFW_KEY_ESCAPE && event.key != GLFW_KEY_LEFT_SHIFT))
                return;
        }
    }

    GlfwContext context_;
    std::deque<Typed> typed_;
    std::vector<std::string> dropped_;
    bool had_input_ = true;
};

}  // namespace

std::unique_ptr<Screen> open_window(std::optional<Size> size) {
    start_glfw();
    return std::make_unique<GlfwScreen>(size.value_or(size_for_monitor()));
}

std::unique_ptr<GlContext> open_hidden_context() {
    start_glfw();
    auto context = std::make_unique<GlfwContext>(Size{16, 16}, nullptr);
    load_gl(*context);
    return context;
}

}  // namespace texscope::ui
