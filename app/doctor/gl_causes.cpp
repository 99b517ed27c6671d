// Why GL is absent, or is not where CUDA can reach it.
#include <fmt/format.h>

#include <algorithm>

#include "doctor/causes.h"

namespace texscope::doctor {
namespace {

bool is_software(const Probe& probe) {
    const std::string renderer = lower_case(probe.gl_renderer);
    return std::ranges::any_of(
        std::array{"llvmpipe", "softpipe", "swrast", "swiftshader", "software rasterizer"},
        [&](const char* name) { return contains(renderer, name); });
}

/// A local X display is `:0`, `unix:0` or a socket's path; SSH forwards one as `localhost:10`.
bool is_gl_remote(const Facts& facts) {
    const std::string display = facts.machine.variable("DISPLAY");
    return facts.probe.gl_api != "EGL" && contains(display, ":") && !display.starts_with(':') &&
           !display.starts_with("unix:") && !display.starts_with('/');
}

/// If sysfs is unreadable, assume so: non-NVIDIA hardware GL beside a CUDA GPU implies a second
/// GPU.
bool has_other_gpu(const Machine& machine) {
    return machine.pci_displays.empty() ||
           std::ranges::any_of(machine.pci_displays, [](const PciDisplay& display) {
               return display.vendor != nvidia_pci_vendor;
           });
}

std::vector<std::string> gl_evidence(const Facts& facts) {
    const Probe& probe = facts.probe;
    std::vector<std::string> evidence;
    if (!probe.gl_renderer.empty())
        evidence.push_back(fmt::format("GL runs on {}, by {}", probe.gl_renderer, probe.gl_vendor));
    if (probe.passed(Stage::context) && !probe.gpus.empty())
        evidence.push_back("CUDA alone works, and sees " + probe.gpus.front().name);
    if (const Step* step = probe.find(Stage::round_trip, Outcome::failed))
        evidence.push_back(step->detail);
    for (const char* name : {"__GLX_VENDOR_LIBRARY_NAME", "__NV_PRIME_RENDER_OFFLOAD",
                             "__EGL_VENDOR_LIBRARY_FILENAMES", "LIBGL_ALWAYS_SOFTWARE"}) {
        if (facts.machine.variables.contains(name))
            evidence.push_back(variable_evidence(facts.machine, name));
    }
    return evidence;
}

/// `otherwise` is the fix where the variables are known not to help.
void advise_offload(const Facts& facts, Verdict& verdict, std::string_view otherwise) {
    const Probe& again = facts.offloaded;
    const std::string variables = fmt::format("{}", fmt::join(offload_variables, " "));
    verdict.fix = "Start the program with " + variables;
    if (again.passed(Stage::round_trip)) {
        verdict.evidence.push_back("probed again with the PRIME variables: interop works, on " +
                                   again.gl_renderer);
    } else if (!again.steps.empty()) {
        verdict.evidence.push_back("probed again with the PRIME variables: " +
                                   again.steps.back().detail);
        verdict.fix = fmt::format("{} is not enough here. {}", variables, otherwise);
    }
}

Verdict missing_nvidia_gl(const Facts& facts) {
    Verdict verdict{"no-nvidia-gl", Severity::error, "The driver's GL libraries are not installed",
                    gl_evidence(facts),
                    "Install them: libglx-nvidia0 and libegl-nvidia0 on Debian, libnvidia-gl on "
                    "Ubuntu. Headless and compute-only driver packages leave them out."};
    verdict.evidence.push_back(facts.probe.why_no_nvidia_gl);
    if (facts.machine.in_container) {
        verdict.id = "container-without-graphics";
        verdict.message = "This container was given CUDA but not NVIDIA's GL";
        verdict.evidence.push_back(variable_evidence(facts.machine, "NVIDIA_DRIVER_CAPABILITIES"));
        verdict.fix =
            "Start it with -e NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics,display, on a "
            "host whose driver has its GL libraries.";
    }
    return verdict;
}

/// CUDA has a GPU, and GL is not NVIDIA's.
Verdict gl_elsewhere(const Facts& facts) {
    const Machine& machine = facts.machine;
    Verdict verdict{"gl-not-nvidia",
                    Severity::error,
                    "GL does not use NVIDIA's driver",
                    gl_evidence(facts),
                    {}};
    if (is_gl_remote(facts)) {
        verdict.id = "remote-display";
        verdict.message = "The display is on another machine, so GL is not on this GPU";
        verdict.evidence.push_back(variable_evidence(machine, "DISPLAY"));
        advise_offload(facts, verdict,
                       "Use VirtualGL or a remote desktop that renders here, or unset DISPLAY and "
                       "use EGL. texscope's window works by copying.");
    } else if (is_software(facts.probe)) {
        verdict.id = "software-gl";
        verdict.message = "GL is rendered in software, so its textures are not on the GPU";
        advise_offload(facts, verdict,
                       "Unset LIBGL_ALWAYS_SOFTWARE, and use a display that NVIDIA's driver runs.");
    } else {
        if (has_other_gpu(machine)) {
            verdict.id = "hybrid-graphics";
            verdict.message = "GL runs on one GPU and CUDA on the other";
        }
        add_pci_evidence(machine, verdict);
        advise_offload(facts, verdict,
                       "Load nvidia-drm with modeset=1, or make the NVIDIA GPU the primary one.");
    }
    if (facts.probe.gl_api == "EGL")
        verdict.fix =
            "EGL offers no NVIDIA device. Check that 10_nvidia.json is in "
            "/usr/share/glvnd/egl_vendor.d, and unset __EGL_VENDOR_LIBRARY_FILENAMES.";
    return verdict;
}

void add_display_causes(const Facts& facts, std::vector<Verdict>& verdicts) {
    const Machine& machine = facts.machine;
    const Probe& probe = facts.probe;
    if (!probe.why_egl.empty()) {
        if (machine.names_display()) {
            verdicts.push_back(
                {"display-unusable",
                 Severity::warning,
                 "The window cannot open here, so GL was probed through EGL",
                 {probe.why_egl, variable_evidence(machine, "DISPLAY")},
                 "See that glxinfo -B works on this display, and that texscope-window lies beside "
                 "texscope and has its libraries."});
        } else {
            verdicts.push_back(
                {"no-display",
                 Severity::note,
                 "There is no display, so GL was probed through EGL",
                 {probe.why_egl},
                 "Only the window needs one. It may get another GL: probe again on its display."});
        }
    }
    if (const Step* step = probe.find(Stage::renderer, Outcome::failed)) {
        verdicts.push_back({"no-gl",
                            Severity::error,
                            "No OpenGL 3.3 context can be made",
                            {step->detail},
                            "Install libegl1 and the GL libraries of the GPU's driver."});
    }
}

}  // namespace

void add_gl_causes(const Facts& facts, std::vector<Verdict>& verdicts) {
    const Machine& machine = facts.machine;
    const Probe& probe = facts.probe;
    add_display_causes(facts, verdicts);
    if (probe.passed(Stage::round_trip)) return;

    if (is_wsl(machine)) {
        Verdict verdict{"wsl", Severity::error, "WSL2 has CUDA, but no interop with OpenGL",
                        gl_evidence(facts),
                        "Copy through host memory, as texscope's staged transport does, or run on "
                        "Linux or Windows itself."};
        verdict.evidence.push_back("the kernel is " + machine.kernel);
        verdicts.push_back(verdict);
    } else if (!probe.passed(Stage::context)) {
        if (!is_software(probe)) return;
        verdicts.push_back({"software-gl", Severity::note, "GL is rendered in software",
                            gl_evidence(facts),
                            "That is enough for the window. Interop needs GL on the NVIDIA GPU."});
    } else if (!probe.why_no_nvidia_gl.empty()) {
        verdicts.push_back(missing_nvidia_gl(facts));
    } else if (probe.passed(Stage::renderer) && !probe.gl_is_nvidia()) {
        verdicts.push_back(gl_elsewhere(facts));
    } else if (const Step* step = probe.find(Stage::gl_device, Outcome::failed)) {
        Verdict verdict{"", Severity::error, "", gl_evidence(facts), ""};
        verdict.evidence.push_back(step->detail);
        if (is_gl_remote(facts)) {
            verdict.id = "remote-display";
            verdict.message = "GL runs on the GPU of the machine that shows the display";
            verdict.evidence.push_back(variable_evidence(machine, "DISPLAY"));
            verdict.fix = "Use VirtualGL or a remote desktop that renders here, or unset DISPLAY.";
        } else if (machine.variables.contains("CUDA_VISIBLE_DEVICES")) {
            verdict.id = "gl-device-hidden";
            verdict.message = "GL runs on a GPU that CUDA_VISIBLE_DEVICES hides";
            verdict.evidence.push_back(variable_evidence(machine, "CUDA_VISIBLE_DEVICES"));
            verdict.fix = "Unset CUDA_VISIBLE_DEVICES, or add the GPU that GL runs on to it.";
        } else {
            return;
        }
        verdicts.push_back(verdict);
    }
}

}  // namespace texscope::doctor
