#include "trace/recorder/gl_probe.h"

#include <vector>

#include "platform/gl_binding.h"
#include "trace/recorder/error_names.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

// The recorder is built without GL's headers, and uses the libraries that the program has loaded.
enum GlName : unsigned {
    gl_vendor = 0x1F00,
    gl_renderer = 0x1F01,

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

bool is_nvidia(const GlBinding& gl) {
    return gl.text(gl_vendor).find("NVIDIA") != std::string::npos;
}

bool can_be_asked(const GlBinding* gl) { return gl != nullptr && gl->has_direct_state_access(); }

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
    const GlBinding* const gl = GlBinding::current();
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
    const GlBinding* const gl = GlBinding::current();
    return gl != nullptr ? gl->current_context() : nullptr;
}

GlObject query_gl_object(u32 name, u32 target) {
    GlObject object{name, target};
    const GlBinding* const gl = GlBinding::current();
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
    const GlBinding* const gl = GlBinding::current();
    JsonObject json = JsonObject().add("current", gl != nullptr);
    if (gl == nullptr) return json;
    json.add("vendor", gl->text(gl_vendor)).add("renderer", gl->text(gl_renderer));
    CUdevice device = 0;
    // The CPU shares with any GL.
    if (control().on_cpu) return json.add("devices", std::vector{device}).add("device", device);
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
