#include "platform/gl_binding.h"

#include <dlfcn.h>

namespace texscope {
namespace {

constinit GlBinding gl_bindings[] = {
    {{"libGLX.so.0", "libGL.so.1"}, "glXGetCurrentContext", "glXGetProcAddressARB"},
    {{"libEGL.so.1", "libEGL.so"}, "eglGetCurrentContext", "eglGetProcAddress"}};

}  // namespace

const GlBinding* GlBinding::current() {
    // Try the last binding first: looking for a library that is not loaded searches the disk.
    static std::atomic<const GlBinding*> last = nullptr;
    if (const GlBinding* likely = last; likely != nullptr && likely->current_context() != nullptr)
        return likely;
    const GlBinding* found = nullptr;
    for (const GlBinding& binding : gl_bindings) {
        if (found == nullptr && binding.current_context() != nullptr) last = found = &binding;
    }
    dlerror();
    return found;
}

void* GlBinding::current_context() const {
    for (const char* name : libraries_) {
        if (get_context_ != nullptr) break;
        void* const library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
        if (library == nullptr) continue;
        get_function_ = reinterpret_cast<void* (*)(const char*)>(dlsym(library, names_[1]));
        get_context_ = reinterpret_cast<void* (*)()>(dlsym(library, names_[0]));
    }
    return get_context_ != nullptr ? get_context_.load()() : nullptr;
}

std::string_view GlBinding::text(unsigned name) const {
    const char* const found = call<const char*>("glGetString", name);
    return found != nullptr ? found : "";
}

bool GlBinding::has_direct_state_access() const {
    constexpr unsigned version_name = 0x1F02;
    const std::string_view version = text(version_name);
    return !version.starts_with("OpenGL ES") &&
           (version >= "4.5" || version.find("NVIDIA") != std::string_view::npos ||
            (version >= "3.1" && version.find("Mesa") != std::string_view::npos));
}

/// Cached by the name's address: every map looks up the same few literals, and lookups are slow.
void* GlBinding::function_named(const char* name) const {
    struct Known {
        const GlBinding* binding;
        const char* name;
        void* function;
    };
    thread_local std::array<Known, 32> known{};
    for (Known& entry : known) {
        if (entry.name == nullptr) entry = {this, name, get_function_.load()(name)};
        if (entry.name == name && entry.binding == this) return entry.function;
    }
    return get_function_.load()(name);
}

}  // namespace texscope
