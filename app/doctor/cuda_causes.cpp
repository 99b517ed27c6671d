// Why CUDA itself, or a part of its toolkit, does not work.
#include <fmt/format.h>

#include "doctor/causes.h"
#include "doctor/driver.h"

namespace texscope::doctor {
namespace {

Verdict missing_driver(const Machine& machine, const Step& step) {
    Verdict verdict{"no-driver",
                    Severity::error,
                    "There is no usable NVIDIA driver",
                    {step.detail},
                    "If this machine has an NVIDIA GPU, install its driver; the CUDA Toolkit alone "
                    "is not one. Without it, texscope runs kernels on its CPU device."};
    add_pci_evidence(machine, verdict);
    if (is_wsl(machine)) {
        verdict.fix =
            "Install NVIDIA's driver in Windows, never inside WSL, and keep /usr/lib/wsl/lib on "
            "the library path.";
    } else if (machine.in_container) {
        verdict.evidence.emplace_back("this is a container");
        verdict.fix =
            "If the host has an NVIDIA GPU, start the container with --gpus all and "
            "NVIDIA_DRIVER_CAPABILITIES=all. Without one, texscope runs kernels on its CPU device.";
    }
    return verdict;
}

Verdict stub_driver(const Facts& facts, const Step& step) {
    return {"stub-driver",
            Severity::error,
            "libcuda is the toolkit's stub, not a driver",
            {step.detail, "loaded from " + facts.probe.driver_path,
             variable_evidence(facts.machine, "LD_LIBRARY_PATH")},
            "The stub is only for linking. Take its folder out of LD_LIBRARY_PATH and "
            "ld.so.conf, and remove any libcuda.so.1 that links to it."};
}

/// Empty if the file is not named after the driver's release.
std::string library_release(const Probe& probe) {
    constexpr std::string_view stem = "libcuda.so.";
    const std::size_t at = probe.driver_path.rfind(stem);
    if (at == std::string::npos) return {};
    const std::string release = probe.driver_path.substr(at + stem.size());
    return release.find('.') == 3 ? release : std::string();
}

bool is_module_mismatch(const Facts& facts, const Step& step) {
    if (step.code == cuda_result::driver_mismatch ||
        step.code == cuda_result::compatibility_unsupported)
        return true;
    const std::string release = library_release(facts.probe);
    const std::string& module = facts.machine.kernel_module;
    // A forward-compatibility libcuda differs in version from the kernel module by design.
    return step.code != cuda_result::no_device && !contains(facts.probe.driver_path, "/compat") &&
           !release.empty() && !module.empty() && release != module;
}

Verdict module_mismatch(const Facts& facts, const Step& step) {
    Verdict verdict{"kernel-module-mismatch",
                    Severity::error,
                    "The driver's library and its kernel module are different releases",
                    {step.detail, "the library is " + facts.probe.driver_path},
                    "Reboot to finish the driver update. If it stays so, remove the libcuda that "
                    "is left from the other release."};
    if (!facts.machine.kernel_module.empty())
        verdict.evidence.push_back("the kernel module is " + facts.machine.kernel_module);
    if (step.code == cuda_result::compatibility_unsupported ||
        contains(facts.probe.driver_path, "/compat"))
        verdict.fix = "Take the cuda-compat folder off the library path, or update the driver.";
    return verdict;
}

bool hides_all_devices(const Machine& machine, const Step& step) {
    if (!machine.variables.contains("CUDA_VISIBLE_DEVICES")) return false;
    if (step.code == cuda_result::invalid_device) return true;
    // A list that starts with 0 cannot be hiding all GPUs.
    const std::string list = machine.variable("CUDA_VISIBLE_DEVICES");
    return step.code == cuda_result::no_device && list != "0" && !list.starts_with("0,");
}

Verdict no_devices(const Facts& facts, const Step& step) {
    const Machine& machine = facts.machine;
    if (is_module_mismatch(facts, step)) return module_mismatch(facts, step);
    if (hides_all_devices(machine, step)) {
        return {"all-devices-hidden",
                Severity::error,
                "CUDA_VISIBLE_DEVICES hides every GPU",
                {step.detail, variable_evidence(machine, "CUDA_VISIBLE_DEVICES")},
                "Unset CUDA_VISIBLE_DEVICES, or name a GPU that nvidia-smi -L lists."};
    }
    Verdict verdict{
        "no-device",
        Severity::error,
        "The driver loads but gives CUDA no GPU",
        {step.detail},
        "See whether nvidia-smi lists one. If it does, run nvidia-modprobe -u and check "
        "that you may open /dev/nvidia*; after a suspend, reload nvidia_uvm."};
    add_pci_evidence(machine, verdict);
    if (machine.in_container) {
        verdict.fix =
            "Start the container with --gpus all, and see that nvidia-smi works on the host.";
    } else if (machine.kernel_module.empty() && !is_wsl(machine)) {
        verdict.evidence.emplace_back("NVIDIA's kernel module is not loaded");
        verdict.fix = "Run modprobe nvidia. Secure Boot refuses an unsigned module; dmesg tells.";
    }
    return verdict;
}

Verdict no_context(const Probe& probe, const Step& step) {
    Verdict verdict{
        "no-context",
        probe.passed(Stage::context) ? Severity::warning : Severity::error,
        fmt::format("CUDA fails on cuda:{} before graphics is involved", step.device),
        {step.detail},
        "Interop is not the cause. Look for Xid lines in dmesg; after a suspend, reload "
        "nvidia_uvm or reboot."};
    if (step.code == cuda_result::out_of_memory)
        verdict.fix = "The GPU's memory is full. Close a program that nvidia-smi lists.";
    if (step.code == cuda_result::device_unavailable)
        verdict.fix =
            "Another process holds the GPU, or its compute mode forbids contexts; see "
            "nvidia-smi -q -d COMPUTE.";
    return verdict;
}

}  // namespace

void add_cuda_causes(const Facts& facts, std::vector<Verdict>& verdicts) {
    const Probe& probe = facts.probe;
    const int runtime = facts.machine.runtime_version;
    for (const Step& step : probe.steps) {
        if (step.outcome != Outcome::failed) continue;
        if (step.code == cuda_result::stub_library) {
            verdicts.push_back(stub_driver(facts, step));
        } else if (step.stage == Stage::driver) {
            verdicts.push_back(missing_driver(facts.machine, step));
        } else if (step.stage == Stage::version) {
            verdicts.push_back(
                {"driver-too-old",
                 Severity::error,
                 "The driver is older than the CUDA runtime",
                 {step.detail, "the library is " + probe.driver_path},
                 fmt::format(
                     "Install a driver for CUDA {} or later, or build with a CUDA {} toolkit.",
                     runtime / 1000, probe.driver_version / 1000)});
        } else if (step.stage == Stage::devices) {
            verdicts.push_back(no_devices(facts, step));
        } else if (step.stage == Stage::context) {
            verdicts.push_back(no_context(probe, step));
        } else if (step.stage == Stage::nvrtc) {
            verdicts.push_back(
                {"no-nvrtc",
                 Severity::warning,
                 "NVRTC cannot compile kernels for a GPU",
                 {step.detail},
                 "Install a CUDA Toolkit that knows this GPU, or set CUDA_HOME to one."});
        } else if (step.stage == Stage::cupti) {
            verdicts.push_back(
                {"no-cupti",
                 Severity::warning,
                 "texscope trace cannot record here",
                 {step.detail},
                 "Install the CUDA Toolkit's CUPTI package. Nothing else needs it."});
        }
    }
    if (runtime == 0 && !probe.gpus.empty()) {
        verdicts.push_back({"built-without-cuda",
                            Severity::warning,
                            "This texscope runs kernels only on the CPU",
                            {"it was built without the CUDA Toolkit"},
                            "Install the toolkit and build texscope again."});
    }
}

}  // namespace texscope::doctor
