// The stages that need a GL context.
#include <fmt/format.h>
#include <glad/gl.h>

#include <array>

#include "doctor/driver.h"
#include "doctor/probe.h"
#include "doctor/round_trip.h"
#include "gl/objects.h"

namespace texscope::doctor {
namespace {

constexpr int side = trip_side;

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
    const TripTexels from_gl = first_trip_texels();
    GlTexture texture({&format_named("rgba8"), {side, side}});
    texture.upload(reinterpret_cast<const u8*>(from_gl.data()));

    void* const resource = register_texture(texture);
    const TripTexels in_cuda = invert_in_cuda(resource);

    TripTexels back_in_gl{};
    glBindTexture(GL_TEXTURE_2D, texture.name());
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, back_in_gl.data());
    driver.call("cuGraphicsUnregisterResource", resource);
    return judge_trip("GL", in_cuda, back_in_gl);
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
