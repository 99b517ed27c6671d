#include "doctor/gather.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "core/error.h"
#include "doctor/causes.h"
#include "doctor/machine.h"
#include "doctor/watch.h"
#include "platform/files.h"

namespace texscope::doctor {
namespace {

Probe with_api(Probe probe, const char* api) {
    probe.gl_api = api;
    return probe;
}

Probe probe_display(const Machine& machine, const Probe& known, const Watch& watch) {
    Probe for_egl = with_api(known, "EGL");
    if (!machine.names_display()) {
        for_egl.why_egl = "neither DISPLAY nor WAYLAND_DISPLAY is set";
    } else {
        Probe probe =
            run_job({"texscope-window", "gl", Stage::renderer, {}}, with_api(known, "GLFW"), watch);
        // Do not fall back to EGL after a crash or a hang: the window would hit the same problem.
        const Step* const failure = probe.find(Stage::renderer, Outcome::failed);
        if (failure == nullptr) return probe;
        for_egl.why_egl = failure->detail;
    }
    return run_job({"texscope", "gl", Stage::renderer, {}}, for_egl, watch);
}

Probe probe_toolkit(Probe probe, const Watch& watch) {
    try {
        // An empty cache, so that NVRTC really compiles.
        const TemporaryFolder cache(cache_folder());
        probe = run_job(
            {"texscope", "nvrtc", Stage::nvrtc, {"XDG_CACHE_HOME=" + cache.path().string()}}, probe,
            watch);
    } catch (const std::runtime_error& error) {
        probe.steps.push_back({Stage::nvrtc, -1, Outcome::failed, 0, error.what()});
    }
    return run_job({"texscope", "cupti", Stage::cupti, {}}, probe, watch);
}

}  // namespace

Facts gather_facts(const std::stop_token& stop, const Progress& progress) {
    const Watch watch{step_limit(), stop, progress};
    const Watch aside{watch.limit, stop, {}};
    Facts facts;
    facts.machine = read_machine();
    const Probe cuda = run_job({"texscope", "cuda", Stage::driver, {}}, {}, watch);
    Probe& probe = facts.probe;
    probe = probe_display(facts.machine, probe_toolkit(cuda, watch), watch);

    const bool gl_answered =
        probe.passed(Stage::renderer) || probe.find(Stage::renderer, Outcome::failed) != nullptr;
    if (probe.passed(Stage::context) && gl_answered && !probe.gl_is_nvidia() &&
        !is_wsl(facts.machine)) {
        probe.why_no_nvidia_gl =
            run_job({"texscope", "nvidia-gl", Stage::renderer, {}}, probe, aside).why_no_nvidia_gl;
        if (probe.why_no_nvidia_gl.empty() && probe.gl_api == "GLFW") {
            facts.offloaded = run_job({"texscope-window",
                                       "gl",
                                       Stage::renderer,
                                       {offload_variables.begin(), offload_variables.end()}},
                                      with_api(cuda, "GLFW"), aside);
        }
    }
    probe = run_job({"texscope", "vulkan", Stage::vulkan, {}}, probe, watch);
    anonymize(facts, own_identity());
    return facts;
}

void relaunch_with_offload() {
    for (const char* variable : offload_variables) {
        const std::vector<std::string_view> parts = split(variable, '=');
        setenv(std::string(parts[0]).c_str(), std::string(parts[1]).c_str(), 1);
    }
    const std::filesystem::path program = own_executable().parent_path() / "texscope";
    std::fflush(nullptr);
    execl(program.c_str(), program.c_str(), nullptr);
    throw SystemError(fmt::format("cannot start {}: {}", program.string(), errno_text()));
}

}  // namespace texscope::doctor
