// What was observed about a machine. Plain data; verdicts.h interprets it.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.h"

namespace texscope::doctor {

enum class Stage {
    driver,
    version,
    devices,
    context,
    nvrtc,
    cupti,
    renderer,
    gl_device,
    round_trip,
    formats,
    vulkan,
    // With Direct3D, in place of those from `renderer` to `gl_device`.
    adapters,
    adapter_device
};

enum class Outcome { running, passed, failed, crashed, hung, skipped };

/// One stage, or its part for one device.
struct Step {
    Stage stage = Stage::driver;
    int device = -1;
    Outcome outcome = Outcome::running;
    /// The CUresult of the call that failed, if one did.
    int code = 0;
    std::string detail;
};

struct Gpu {
    std::string name;
    int architecture = 0;  // 90 for sm_90
};

/// A Vulkan physical device or a DXGI adapter.
struct Adapter {
    std::string name;
    std::string vendor;  // four hexadecimal digits
    bool is_software = false;
    /// The CUDA device that is the same GPU; -1 if there is none.
    int cuda_device = -1;
};

/// What the drivers answered under one environment.
struct Probe {
    std::vector<Step> steps;
    std::string driver_path;
    int driver_version = 0;  // 13000 for CUDA 13.0
    std::vector<Gpu> gpus;

    std::string gl_api;  // "GLFW" or "EGL"
    /// Why the probe fell back to EGL instead of the GLFW context that the window uses.
    std::string why_egl;
    std::string gl_vendor;
    std::string gl_renderer;
    /// The loader's error for NVIDIA's GL library. Checked only if CUDA has a GPU but GL is not
    /// NVIDIA's.
    std::string why_no_nvidia_gl;
    std::vector<std::string> registered_formats;
    std::vector<std::string> refused_formats;

    /// Whether this is a probe of Direct3D 11 on Windows, and not of OpenGL.
    bool is_direct3d = false;
    /// DXGI's if so, and otherwise Vulkan's, in the order that a program gets them.
    std::vector<Adapter> adapters;

    /// The stage's first step with this outcome, or null.
    const Step* find(Stage stage, Outcome outcome) const;
    bool passed(Stage stage) const { return find(stage, Outcome::passed) != nullptr; }
    bool gl_is_nvidia() const { return gl_vendor.starts_with("NVIDIA"); }
};

struct PciDisplay {
    std::string vendor;  // four hexadecimal digits
    std::string device;
    std::string driver;
};

/// What can be read without loading a driver.
struct Machine {
    std::string texscope;
    int runtime_version = 0;  // 0 if built without the CUDA Toolkit
    std::string system;
    std::string kernel;
    bool in_container = false;
    std::string kernel_module;  // NVIDIA's kernel module version, if it is loaded
    /// Empty also where sysfs cannot be read.
    std::vector<PciDisplay> pci_displays;
    /// The environment variables that affect CUDA or GL and are set.
    std::map<std::string, std::string> variables;

    /// Empty if it is not set.
    std::string variable(const std::string& name) const;
    /// Whether DISPLAY or WAYLAND_DISPLAY is set.
    bool names_display() const;
};

struct Facts {
    Machine machine;
    Probe probe;
    /// The GL stages again with offload_variables set. No steps if that was not tried.
    Probe offloaded;
};

inline constexpr std::array<const char*, 2> offload_variables{"__NV_PRIME_RENDER_OFFLOAD=1",
                                                              "__GLX_VENDOR_LIBRARY_NAME=nvidia"};

/// 12040 as "12.4".
std::string cuda_version_text(int version);

}  // namespace texscope::doctor

template <>
struct texscope::Names<texscope::doctor::Stage> {
    static constexpr std::string_view what = "stage";
    static constexpr std::array<std::string_view, 13> names{
        "driver",    "version",    "devices", "context", "nvrtc",    "cupti",         "renderer",
        "gl-device", "round-trip", "formats", "vulkan",  "adapters", "adapter-device"};
};

template <>
struct texscope::Names<texscope::doctor::Outcome> {
    static constexpr std::string_view what = "outcome";
    static constexpr std::array<std::string_view, 6> names{"running", "passed", "failed",
                                                           "crashed", "hung",   "skipped"};
};
