#include <fmt/format.h>
#include <glad/egl.h>
#include <glad/gl.h>

#include <array>

#include "core/error.h"
#include "gl/context.h"

namespace texscope {
namespace {

// GLAD's default callbacks would consume and print EGL errors, which the callers check themselves.
void ignore_before_call(const char* /*name*/, GLADapiproc /*call*/, int /*arguments*/, ...) {}
void ignore_after_call(void* /*result*/, const char* /*name*/, GLADapiproc /*call*/,
                       int /*arguments*/, ...) {}

class EglContext final : public GlContext {
  public:
    EglContext(EGLDisplay display, EGLContext share) : display_(display) {
        const EGLint wanted_config[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                        EGL_OPENGL_BIT, EGL_NONE};
        const EGLint wanted_context[] = {EGL_CONTEXT_MAJOR_VERSION,
                                         3,
                                         EGL_CONTEXT_MINOR_VERSION,
                                         3,
                                         EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                         EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                         EGL_NONE};
        EGLConfig config = nullptr;
        EGLint configs = 0;
        eglBindAPI(EGL_OPENGL_API);
        if (eglChooseConfig(display, wanted_config, &config, 1, &configs) == EGL_TRUE &&
            configs == 1) {
            context_ = eglCreateContext(display, config, share, wanted_context);
        }
        if (context_ == EGL_NO_CONTEXT)
            throw SystemError(
                fmt::format("EGL gives no OpenGL 3.3 context (error {:#x})", eglGetError()));
    }

    ~EglContext() override {
        if (eglGetCurrentContext() == context_)
            eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(display_, context_);
    }

    void make_current() override {
        eglBindAPI(EGL_OPENGL_API);
        if (eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) != EGL_TRUE) {
            throw SystemError(fmt::format("eglMakeCurrent failed with {:#x}", eglGetError()));
        }
    }

    void release() override {
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    }

    std::unique_ptr<GlContext> make_sibling() override {
        return std::make_unique<EglContext>(display_, context_);
    }

  private:
    EGLDisplay display_;
    EGLContext context_ = EGL_NO_CONTEXT;
};

/// GPUs first, in the order that EGL lists them; then Mesa's software renderer.
std::vector<EGLDisplay> candidate_displays() {
    std::vector<EGLDisplay> displays;
    if (GLAD_EGL_EXT_platform_base == 0) return displays;
    std::array<EGLDeviceEXT, 32> devices{};
    EGLint count = 0;
    if (GLAD_EGL_EXT_device_enumeration != 0)
        eglQueryDevicesEXT(devices.size(), devices.data(), &count);
    for (EGLint i = 0; i < count; ++i)
        displays.push_back(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
    if (GLAD_EGL_MESA_platform_surfaceless != 0)
        displays.push_back(
            eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
    return displays;
}

}  // namespace

std::unique_ptr<GlContext> make_offscreen_context(OffscreenChoice choice) {
    gladSetEGLPreCallback(ignore_before_call);
    gladSetEGLPostCallback(ignore_after_call);
    static const bool loaded = gladLoaderLoadEGL(EGL_NO_DISPLAY) != 0;
    if (!loaded) throw SystemError("libEGL cannot be loaded; install libegl1");
    static const std::vector<EGLDisplay> displays = candidate_displays();
    std::string reason = choice == OffscreenChoice::any
                             ? "EGL has no usable device; install libegl-mesa0"
                             : "EGL has no NVIDIA device";
    for (EGLDisplay display : displays) {
        if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) != EGL_TRUE)
            continue;
        const char* vendor = eglQueryString(display, EGL_VENDOR);
        if (choice == OffscreenChoice::nvidia_only &&
            (vendor == nullptr || !std::string_view(vendor).starts_with("NVIDIA")))
            continue;
        try {
            gladLoaderLoadEGL(display);
            auto context = std::make_unique<EglContext>(display, EGL_NO_CONTEXT);
            context->make_current();
            if (gladLoadGL(reinterpret_cast<GLADloadfunc>(glad_eglGetProcAddress)) != 0)
                return context;
        } catch (const SystemError& error) {
            reason = error.what();
        }
    }
    throw SystemError(reason);
}

}  // namespace texscope
