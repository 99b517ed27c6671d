// Each known cause and its near miss, on constructed facts.
#include "doctor/verdicts.h"

#include <gtest/gtest.h>

namespace texscope::doctor {
namespace {

Facts healthy() {
    Facts facts;
    facts.machine.runtime_version = 13000;
    facts.machine.kernel = "Linux 6.8.0 x86_64";
    facts.machine.kernel_module = "580.65.06";
    facts.machine.pci_displays = {{"10de", "2860", "nvidia"}};
    facts.machine.variables = {{"DISPLAY", ":0"}};
    Probe& probe = facts.probe;
    probe.driver_path = "/usr/lib/libcuda.so.580.65.06";
    probe.driver_version = 13000;
    probe.gpus = {{"NVIDIA GeForce RTX 4070", 89}};
    probe.gl_api = "GLFW";
    probe.gl_vendor = "NVIDIA Corporation";
    probe.gl_renderer = "NVIDIA GeForce RTX 4070/PCIe/SSE2";
    for (const StageResult& result : stage_results({})) {
        const bool per_device = result.stage == Stage::context || result.stage == Stage::round_trip;
        probe.steps.push_back({result.stage, per_device ? 0 : -1, Outcome::passed, 0, "fine"});
    }
    return facts;
}

/// Drops the stages that cannot run after `stage` has failed, as the probes do.
Facts failing(Stage stage, int code, Facts facts = healthy(), Outcome outcome = Outcome::failed) {
    const bool blocks = stage != Stage::version && stage != Stage::nvrtc && stage != Stage::cupti;
    std::erase_if(facts.probe.steps, [&](const Step& step) {
        return blocks && step.stage > stage &&
               (step.stage < Stage::nvrtc || step.stage > Stage::renderer);
    });
    for (Step& step : facts.probe.steps) {
        if (step.stage == stage) step = {stage, step.device, outcome, code, "it failed"};
    }
    return facts;
}

Facts gl_on(const char* vendor, const char* renderer) {
    Facts facts = failing(Stage::gl_device, 999);
    facts.probe.steps.push_back({Stage::round_trip, 0, Outcome::failed, 999, "it failed"});
    facts.probe.gl_vendor = vendor;
    facts.probe.gl_renderer = renderer;
    return facts;
}

Facts software() { return gl_on("Mesa", "llvmpipe (LLVM 15.0.6, 256 bits)"); }

Facts laptop() {
    Facts facts = gl_on("Intel", "Mesa Intel(R) Xe Graphics (TGL GT2)");
    facts.machine.pci_displays.push_back({"8086", "9a49", "i915"});
    return facts;
}

Facts with(const char* variable, const char* value, Facts facts) {
    facts.machine.variables[variable] = value;
    return facts;
}

/// The verdicts' ids, after checking what holds for any diagnosis.
std::string ids(const Facts& facts) {
    const Diagnosis diagnosis = diagnose(facts);
    std::string names;
    bool any_error = false;
    for (const Verdict& verdict : diagnosis.verdicts) {
        EXPECT_FALSE(verdict.evidence.empty() || verdict.fix.empty()) << verdict.id;
        any_error = any_error || verdict.severity == Severity::error;
        names += (names.empty() ? "" : " ") + verdict.id;
    }
    EXPECT_NE(any_error, diagnosis.interop_works) << names;
    return names;
}

TEST(DoctorVerdicts, AHealthyMachineHasNone) {
    EXPECT_EQ(ids(healthy()), "");
    EXPECT_FALSE(diagnose(healthy()).first_failure);
}

const Adapter integrated{"Intel(R) UHD Graphics", "8086"};
const Adapter discrete{"NVIDIA GeForce RTX 4070", "10de", false, 0};

Facts with_adapters(Facts facts, std::vector<Adapter> adapters) {
    facts.probe.adapters = std::move(adapters);
    return facts;
}

Facts healthy_windows() {
    Facts facts;
    facts.probe = {.gpus = {{discrete.name, 89}}, .is_direct3d = true, .adapters = {discrete}};
    for (const StageResult& result : stage_results(facts.probe))
        facts.probe.steps.push_back({result.stage, 0, Outcome::passed, 0, "fine"});
    return facts;
}

TEST(DoctorVerdicts, VulkansDevicesArePairedWithCudas) {
    EXPECT_EQ(ids(with_adapters(healthy(), {discrete, integrated})), "");
    EXPECT_EQ(ids(with_adapters(healthy(), {integrated, discrete})), "vulkan-first-device");
    EXPECT_EQ(ids(with_adapters(healthy(), {integrated})), "vulkan-not-nvidia");
}

TEST(DoctorVerdicts, AWindowsLaptopIsToldWhichAdapterShares) {
    EXPECT_EQ(ids(with_adapters(healthy_windows(), {discrete, integrated})), "");
    const Facts laptop = with_adapters(healthy_windows(), {integrated, discrete});
    EXPECT_EQ(ids(laptop), "hybrid-graphics");
    const Diagnosis diagnosis = diagnose(laptop);
    EXPECT_TRUE(contains(diagnosis.verdicts.at(0).message, integrated.name));
    EXPECT_TRUE(contains(diagnosis.verdicts.at(0).fix, discrete.name));
    EXPECT_FALSE(diagnosis.offers_relaunch);
}

TEST(DoctorVerdicts, AStubIsNotAMissingDriver) {
    EXPECT_EQ(ids(failing(Stage::driver, 0)), "no-driver");
    EXPECT_EQ(ids(failing(Stage::driver, 34)), "stub-driver");
    EXPECT_EQ(ids(with("LD_LIBRARY_PATH", "/usr/local/cuda/lib64/stubs", healthy())), "");
}

TEST(DoctorVerdicts, AnOldDriverFailsThoughItsOwnInteropWorks) {
    EXPECT_EQ(ids(failing(Stage::version, 0)), "driver-too-old");
    EXPECT_EQ(diagnose(failing(Stage::version, 0)).first_failure, Stage::version);
}

TEST(DoctorVerdicts, KernelModuleMismatch) {
    EXPECT_EQ(ids(failing(Stage::devices, 803)), "kernel-module-mismatch");
    EXPECT_EQ(ids(failing(Stage::devices, 999)), "no-device");
    Facts facts = healthy();
    facts.machine.kernel_module = "575.57.08";
    EXPECT_EQ(ids(facts), "");
    EXPECT_EQ(ids(failing(Stage::devices, 999, facts)), "kernel-module-mismatch");
    facts.probe.driver_path = "/usr/local/cuda/compat/libcuda.so.580.65.06";
    EXPECT_EQ(ids(failing(Stage::devices, 999, facts)), "no-device");
}

TEST(DoctorVerdicts, HiddenDevices) {
    const char* const name = "CUDA_VISIBLE_DEVICES";
    EXPECT_EQ(ids(with(name, "", failing(Stage::devices, 100))), "all-devices-hidden");
    EXPECT_EQ(ids(with(name, "3", failing(Stage::devices, 100))), "all-devices-hidden");
    EXPECT_EQ(ids(with(name, "0", failing(Stage::devices, 100))), "no-device");
    EXPECT_EQ(ids(with(name, "1", failing(Stage::gl_device, 100))), "gl-device-hidden");
    EXPECT_EQ(ids(failing(Stage::gl_device, 100)), "unexplained");
    EXPECT_EQ(ids(with(name, "1", healthy())), "");
    EXPECT_EQ(ids(with(name, "0", laptop())), "hybrid-graphics");
}

TEST(DoctorVerdicts, NoContextIsNotBlamedOnGraphics) {
    EXPECT_EQ(ids(failing(Stage::context, 999, laptop())), "no-context");
    EXPECT_EQ(diagnose(failing(Stage::context, 999, laptop())).first_failure, Stage::context);
}

TEST(DoctorVerdicts, OneWorkingGpuIsEnough) {
    Facts facts = healthy();
    facts.probe.steps.push_back({Stage::round_trip, 1, Outcome::failed, 999, "it failed"});
    EXPECT_EQ(ids(facts), "");
}

TEST(DoctorVerdicts, TheToolkitIsNotNeededForInterop) {
    EXPECT_EQ(ids(failing(Stage::cupti, 0, failing(Stage::nvrtc, 0))), "no-nvrtc no-cupti");
    Facts facts = healthy();
    facts.machine.runtime_version = 0;
    EXPECT_EQ(ids(facts), "built-without-cuda");
}

TEST(DoctorVerdicts, HybridGraphics) {
    Facts facts = laptop();
    EXPECT_EQ(ids(facts), "hybrid-graphics");
    EXPECT_TRUE(contains(diagnose(facts).verdicts.at(0).fix,
                         "__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"));
    facts.machine.pci_displays.clear();
    EXPECT_EQ(ids(facts), "hybrid-graphics");
    EXPECT_EQ(ids(gl_on("Mesa", "zink Vulkan 1.3(NVIDIA GeForce RTX 4070)")), "gl-not-nvidia");
    facts = healthy();
    facts.machine = laptop().machine;
    EXPECT_EQ(ids(facts), "");
}

TEST(DoctorVerdicts, ARelaunchIsOfferedUnlessItIsKnownNotToHelp) {
    Facts facts = laptop();
    EXPECT_TRUE(diagnose(facts).offers_relaunch);
    facts.offloaded = healthy().probe;
    EXPECT_TRUE(diagnose(facts).offers_relaunch);
    facts.offloaded = laptop().probe;
    EXPECT_FALSE(diagnose(facts).offers_relaunch);
    EXPECT_TRUE(contains(diagnose(facts).verdicts.at(0).fix, "is not enough"));
    EXPECT_FALSE(diagnose(healthy()).offers_relaunch);
}

TEST(DoctorVerdicts, AServersConsoleChipIsNotHybridGraphics) {
    Facts facts = software();
    facts.machine.pci_displays.push_back({"1a03", "2000", "ast"});
    EXPECT_EQ(ids(facts), "software-gl");
}

TEST(DoctorVerdicts, Wsl) {
    Facts facts = gl_on("Microsoft Corporation", "D3D12 (NVIDIA GeForce RTX 4070)");
    facts.machine.kernel = "Linux 5.15.167.4-microsoft-standard-WSL2 x86_64";
    EXPECT_EQ(ids(facts), "wsl");
    facts = software();
    facts.machine.kernel = "Linux 6.8.0-1021-azure x86_64";
    EXPECT_EQ(ids(facts), "software-gl");
}

TEST(DoctorVerdicts, Displays) {
    EXPECT_EQ(ids(with("DISPLAY", "localhost:10.0", software())), "remote-display");
    EXPECT_EQ(ids(with("DISPLAY", "HOST:0", failing(Stage::gl_device, 304))), "remote-display");
    EXPECT_EQ(ids(with("DISPLAY", "unix:0", software())), "software-gl");
    Facts facts = healthy();
    facts.probe.gl_api = "EGL";
    facts.probe.why_egl = "no window";
    EXPECT_EQ(ids(facts), "display-unusable");
    facts.machine.variables.clear();
    EXPECT_EQ(ids(facts), "no-display");
    EXPECT_EQ(ids(failing(Stage::renderer, 0, facts)), "no-gl no-display");
}

TEST(DoctorVerdicts, AContainerWithoutGraphics) {
    Facts facts = software();
    facts.machine.in_container = true;
    EXPECT_EQ(ids(facts), "software-gl");
    facts.probe.why_no_nvidia_gl = "libGLX_nvidia.so.0: cannot open shared object file";
    EXPECT_EQ(ids(facts), "container-without-graphics");
    facts.machine.in_container = false;
    EXPECT_EQ(ids(facts), "no-nvidia-gl");
}

TEST(DoctorVerdicts, CrashesAndHangs) {
    EXPECT_EQ(ids(failing(Stage::devices, 0, healthy(), Outcome::crashed)), "probe-crashed");
    EXPECT_EQ(ids(failing(Stage::round_trip, 0, healthy(), Outcome::hung)), "probe-hung");
    EXPECT_TRUE(diagnose(failing(Stage::cupti, 0, healthy(), Outcome::crashed)).interop_works);
}

}  // namespace
}  // namespace texscope::doctor
