#include "trace/recorder/gl_probe.h"

#include <dlfcn.h>

#include <atomic>
#include <vector>

#include "trace/recorder/error_names.h"

namespace texscope::recorder {
namespace {

// The recorder is built without GL's headers, and uses the libraries that the program has loaded.
enum GlName : unsigned {
    gl_vendor = 0x1F00,
    gl_renderer = 0x1F01,
    gl_version = 0x1F02,
    texture_width = 0x1000,
    texture_height = 0x1001,
    texture_format = 0x1003,
    texture_depth = 0x8071,
    buffer_size = 0x8764,
    renderbuffer = 0x8D41,
    renderbuffer_width = 0x8D42,
    renderbuffer_height = 0x8D43,
    renderbuffer_format = 0x8D44,
    debug_output = 0x92E0,
    debug_synchronous = 0x8242,
    debug_callback = 0x8244,
    debug_user = 0x8245,
    debug_type_error = 0x824C,
};

/// GLX or EGL, once the program has loaded it.
class Binding {
  public:
    constexpr Binding(std::array<const char*, 2> libraries, const char* get_context,
                      const char* get_function)
        : libraries_(libraries), names_{get_context, get_function} {}

    void* current_context() {
        for (const char* name : libraries_) {
            if (get_context_ != nullptr) break;
            void* const library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
            if (library == nullptr) continue;
            get_function_ = reinterpret_cast<void* (*)(const char*)>(dlsym(library, names_[1]));
            get_context_ = reinterpret_cast<void* (*)()>(dlsym(library, names_[0]));
        }
        return get_context_ != nullptr ? get_context_.load()() : nullptr;
    }

    template <class Result, class... Arguments>
    Result call(const char* name, Arguments... arguments) const {
        return reinterpret_cast<Result (*)(Arguments...)>(function_named(name))(arguments...);
    }

    std::string_view text(GlName name) const {
        const char* const found = call<const char*>("glGetString", name);
        return found != nullptr ? found : "";
    }

  private:
    /// Cached by the name's address: every map looks up the same few literals, and lookups are
    /// slow.
    void* function_named(const char* name) const {
        struct Known {
            const Binding* binding;
            const char* name;
            void* function;
        };
        thread_local std::array<Known, 16> known{};
        for (Known& entry : known) {
            if (entry.name == nullptr) entry = {this, name, get_function_.load()(name)};
            if (entry.name == name && entry.binding == this) return entry.function;
        }
        return get_function_.load()(name);
    }

    std::array<const char*, 2> libraries_;
    std::array<const char*, 2> names_;
    std::atomic<void* (*)()> get_context_ = nullptr;
    std::atomic<void* (*)(const char*)> get_function_ = nullptr;
};

constinit Binding bindings[] = {
    {{"libGLX.so.0", "libGL.so.1"}, "glXGetCurrentContext", "glXGetProcAddressARB"},
    {{"libEGL.so.1", "libEGL.so"}, "eglGetCurrentContext", "eglGetProcAddress"}};

Binding* current_binding() {
    // Try the last binding first: looking for a library that is not loaded searches the disk.
    static std::atomic<Binding*> last = nullptr;
    if (Binding* likely = last; likely != nullptr && likely->current_context() != nullptr)
        return likely;
    Binding* found = nullptr;
    for (Binding& binding : bindings) {
        if (found == nullptr && binding.current_context() != nullptr) last = found = &binding;
    }
    dlerror();
    return found;
}

bool is_nvidia(const Binding& gl) { return gl.text(gl_vendor).find("NVIDIA") != std::string::npos; }

/// The queries need direct state access and debug output, which NVIDIA's desktop GL always has.
bool can_be_asked(const Binding* gl) {
    return gl != nullptr && is_nvidia(*gl) && !gl->text(gl_version).starts_with("OpenGL ES");
}

using DebugCallback = void (*)(unsigned source, unsigned type, unsigned id, unsigned severity,
                               int length, const char* message, const void* user);

struct Listeners {
    void (*on_error)(std::string_view);
    DebugCallback program = nullptr;
    void* program_user = nullptr;
};

void on_debug_message(unsigned source, unsigned type, unsigned id, unsigned severity, int length,
                      const char* message, const void* user) {
    const auto& listeners = *static_cast<const Listeners*>(user);
    if (type == debug_type_error) listeners.on_error(message);
    if (listeners.program != nullptr)
        listeners.program(source, type, id, severity, length, message, listeners.program_user);
}

}  // namespace

void listen_for_gl_errors(void (*on_error)(std::string_view message)) {
    const Binding* const gl = current_binding();
    if (!can_be_asked(gl)) return;
    Listeners listeners{on_error};
    gl->call<void>("glGetPointerv", debug_callback, &listeners.program);
    gl->call<void>("glGetPointerv", debug_user, &listeners.program_user);
    const bool is_on = gl->call<u8>("glIsEnabled", debug_output) != 0;
    // Debug output with no callback means that the program reads GL's message log. Installing a
    // callback would leave that log empty.
    if (listeners.program == on_debug_message || (is_on && listeners.program == nullptr)) return;
    if (!is_on) listeners.program = nullptr;
    gl->call<void>("glDebugMessageCallback", &on_debug_message, new Listeners(listeners));
    gl->call<void>("glEnable", debug_output);
    gl->call<void>("glEnable", debug_synchronous);
}

void* current_gl_context() {
    Binding* const gl = current_binding();
    return gl != nullptr ? gl->current_context() : nullptr;
}

GlObject query_gl_object(u32 name, u32 target) {
    GlObject object{name, target};
    const Binding* const gl = current_binding();
    if (!can_be_asked(gl)) return object;
    const char* const test =
        target == 0 ? "glIsBuffer" : (target == renderbuffer ? "glIsRenderbuffer" : "glIsTexture");
    object.exists = gl->call<u8>(test, name) != 0;
    if (!*object.exists) return object;
    const auto ask = [&](GlName of_texture, GlName of_renderbuffer) {
        int value = 0;
        if (target == renderbuffer) {
            gl->call<void>("glGetNamedRenderbufferParameteriv", name, of_renderbuffer, &value);
        } else {
            gl->call<void>("glGetTextureLevelParameteriv", name, 0, of_texture, &value);
        }
        return value;
    };
    if (target == 0) {
        gl->call<void>("glGetNamedBufferParameteri64v", name, buffer_size, object.size.data());
        return object;
    }
    object.format = ask(texture_format, renderbuffer_format);
    object.size = {ask(texture_width, renderbuffer_width), ask(texture_height, renderbuffer_height),
                   0};
    const int depth = target == renderbuffer ? 0 : ask(texture_depth, texture_depth);
    if (depth > 1) object.size[2] = depth;
    return object;
}

JsonObject gl_context_json() {
    const Binding* const gl = current_binding();
    JsonObject json = JsonObject().add("current", gl != nullptr);
    if (gl == nullptr) return json;
    json.add("vendor", gl->text(gl_vendor)).add("renderer", gl->text(gl_renderer));
    CUdevice device = 0;
    if (!is_nvidia(*gl) || TEXSCOPE_DRIVER(cuCtxGetDevice, &device) != CUDA_SUCCESS) return json;
    static const DriverFunction<CUresult(unsigned*, CUdevice*, unsigned, int)> gl_devices(
        "cuGLGetDevices_v2");
    constexpr int list_all = 1;
    std::vector<CUdevice> devices(16);
    unsigned count = 0;
    const CUresult result =
        gl_devices(&count, devices.data(), static_cast<unsigned>(devices.size()), list_all);
    devices.resize(std::min<std::size_t>(count, devices.size()));
    if (result == CUDA_SUCCESS || result == CUDA_ERROR_NO_DEVICE)
        json.add("devices", devices).add("device", device);
    return json;
}

JsonObject to_json(const GlObject& object) {
    JsonObject json = JsonObject().add("name", object.name).add("target", object.target);
    if (object.exists)
        json.add("exists", *object.exists).add("format", object.format).add("size", object.size);
    return json;
}

}  // namespace texscope::recorder
