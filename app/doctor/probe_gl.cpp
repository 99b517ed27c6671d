// The stages that need a GL context.
#include <fmt/format.h>
#include <glad/gl.h>

#include <array>
#include <cstdint>
#include <numeric>

#include "doctor/driver.h"
#include "doctor/probe.h"
#include "gl/objects.h"

namespace texscope::doctor {
namespace {

constexpr int side = 16;
using Texels = std::array<std::uint32_t, std::size_t{side} * side>;

/// Half of CUDA_MEMCPY2D: the source or the destination.
struct CopyEnd {
    enum class Memory : int { host = 1, array = 3 };

    std::size_t x_bytes = 0;
    std::size_t y = 0;
    Memory memory = Memory::host;
    void* host = nullptr;
    unsigned long long device = 0;
    void* array = nullptr;
    std::size_t pitch = 0;
};

struct Copy {
    CopyEnd from;
    CopyEnd to;
    std::size_t row_bytes = side * sizeof(std::uint32_t);
    std::size_t rows = side;
};

void copy(const CopyEnd& from, const CopyEnd& to) {
    const Copy description{from, to};
    Driver::get().call("cuMemcpy2D_v2", &description);
}

void* register_texture(const GlTexture& texture) {
    constexpr unsigned surface_load_store = 4;
    void* resource = nullptr;
    Driver::get().call("cuGraphicsGLRegisterImage", &resource, texture.name(),
                       unsigned{GL_TEXTURE_2D}, surface_load_store);
    return resource;
}

std::string find_gl_device() {
    constexpr int list_all = 1;
    const Driver& driver = Driver::get();
    std::array<int, 16> devices{};
    unsigned count = 0;
    driver.call("cuInit", 0U);
    driver.call("cuGLGetDevices_v2", &count, devices.data(), unsigned{devices.size()}, list_all);
    if (count == 0) throw DriverError(cuda_result::no_device, "cuGLGetDevices lists no device");
    return fmt::format("GL runs on cuda:{}", devices[0]);
}

std::string round_trip(int device) {
    const Driver& driver = Driver::get();
    driver.use_device(device);
    Texels from_gl{};
    std::iota(from_gl.begin(), from_gl.end(), 0x10203040U);
    GlTexture texture({&format_named("rgba8"), {side, side}});
    texture.upload(reinterpret_cast<const u8*>(from_gl.data()));

    void* const stream = nullptr;
    void* resource = register_texture(texture);
    void* array = nullptr;
    driver.call("cuGraphicsMapResources", 1U, &resource, stream);
    driver.call("cuGraphicsSubResourceGetMappedArray", &array, resource, 0U, 0U);
    Texels in_cuda{};
    const CopyEnd host{.host = in_cuda.data(), .pitch = side * sizeof(std::uint32_t)};
    const CopyEnd mapped{.memory = CopyEnd::Memory::array, .array = array};
    copy(mapped, host);
    const bool cuda_saw_gl = in_cuda == from_gl;
    for (std::uint32_t& texel : in_cuda) texel = ~texel;
    copy(host, mapped);
    driver.call("cuGraphicsUnmapResources", 1U, &resource, stream);

    Texels back_in_gl{};
    glBindTexture(GL_TEXTURE_2D, texture.name());
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, back_in_gl.data());
    driver.call("cuGraphicsUnregisterResource", resource);
    if (!cuda_saw_gl) throw SystemError("every call succeeds, but CUDA does not see GL's texels");
    if (back_in_gl != in_cuda)
        throw SystemError("every call succeeds, but GL does not see CUDA's texels");
    return "registered, mapped, written by CUDA and read back by GL";
}

std::string register_formats(Probe& probe, int device) {
    const Driver& driver = Driver::get();
    driver.use_device(device);
    for (const Format& format : all_formats()) {
        try {
            const GlTexture texture({&format, {side, side}});
            driver.call("cuGraphicsUnregisterResource", register_texture(texture));
            probe.registered_formats.emplace_back(format.name);
        } catch (const SystemError&) {
            probe.refused_formats.emplace_back(format.name);
        }
    }
    std::string text =
        fmt::format("{} of {} register", probe.registered_formats.size(), all_formats().size());
    if (!probe.refused_formats.empty())
        text += fmt::format("; not {}", fmt::join(probe.refused_formats, ", "));
    return text;
}

}  // namespace

void probe_gl(Prober& prober, const ContextMaker& make_context) {
    Probe& probe = prober.probe;
    // Static, so that it is never destroyed: a probe ends with _exit.
    static std::unique_ptr<GlContext> context;
    const bool has_context = prober.step(Stage::renderer, [&] {
        context = make_context();
        const GlFacts gl = current_gl_facts();
        probe.gl_vendor = gl.vendor;
        probe.gl_renderer = gl.renderer;
        return fmt::format("{}, through {}", gl.renderer, probe.gl_api);
    });
    if (!has_context || !probe.passed(Stage::context)) return;

    Log unread;
    const GlReporting checked_calls(unread);
    prober.step(Stage::gl_device, find_gl_device);
    for (const Step& step : std::vector(probe.steps)) {
        if (step.stage == Stage::context && step.outcome == Outcome::passed)
            prober.step(Stage::round_trip, step.device, [&] { return round_trip(step.device); });
    }
    if (const Step* const trip = probe.find(Stage::round_trip, Outcome::passed)) {
        const int device = trip->device;
        prober.step(Stage::formats, [&] { return register_formats(probe, device); });
    }
}

void probe_nvidia_gl_library(Prober& prober) {
    try {
        const Library library(
            {prober.probe.gl_api == "EGL" ? "libEGL_nvidia.so.0" : "libGLX_nvidia.so.0"});
    } catch (const SystemError& error) {
        prober.probe.why_no_nvidia_gl = error.what();
    }
    prober.report();
}

}  // namespace texscope::doctor
