// A GL context that needs no display: on the NVIDIA GPU, or else on Mesa.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <cstdlib>

#include "gl_objects.h"

// Current on the thread that makes it. Ends the program if there can be none.
class HeadlessGl {
  public:
    HeadlessGl() : display_(open_display()) {
        eglBindAPI(EGL_OPENGL_API);
        context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
        if (context_ == EGL_NO_CONTEXT) give_up("cannot make a GL context");
        make_current();
    }

    void make_current() const {
        eglBindAPI(EGL_OPENGL_API);  // each thread has its own choice of API
        if (!eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_))
            give_up("cannot make the GL context current");
    }

    void release() const {
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    }

  private:
    [[noreturn]] static void give_up(const char* reason) {
        std::fprintf(stderr, "%s (EGL error 0x%x)\n", reason, eglGetError());
        std::exit(8);
    }

    static EGLDisplay open_display() {
        const auto list_devices =
            reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
        const auto device_string = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(
            eglGetProcAddress("eglQueryDeviceStringEXT"));
        EGLDeviceEXT devices[32];
        EGLint count = 0;
        if (!list_devices || !device_string || !list_devices(32, devices, &count))
            give_up("EGL lists no devices");
        for (EGLint i = 0; i < count; ++i) {
            const char* extensions = device_string(devices[i], EGL_EXTENSIONS);
            if (!extensions || !std::strstr(extensions, "EGL_NV_device_cuda")) continue;
            EGLDisplay display =
                eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
            if (eglInitialize(display, nullptr, nullptr)) return display;
        }
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        if (!eglInitialize(display, nullptr, nullptr)) give_up("EGL has no device");
        return display;
    }

    EGLDisplay display_;
    EGLContext context_;
};
