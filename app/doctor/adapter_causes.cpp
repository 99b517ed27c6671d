// Why Vulkan or Direct3D 11 cannot share with CUDA, or will not unless a program chooses its
// device.
#include <fmt/format.h>

#include <algorithm>

#include "core/cuda_result.h"
#include "doctor/causes.h"

namespace texscope::doctor {
namespace {

const Adapter* first_that_shares(const Probe& probe) {
    const auto found = std::ranges::find_if(
        probe.adapters, [](const Adapter& one) { return one.cuda_device >= 0; });
    return found != probe.adapters.end() ? &*found : nullptr;
}

bool has_nvidia_adapter(const Probe& probe) {
    return std::ranges::count(probe.adapters, nvidia_pci_vendor, &Adapter::vendor) > 0;
}

Verdict windows_cuda_cause(const Facts& facts, const Step& step) {
    Verdict verdict{"no-context",
                    Severity::error,
                    fmt::format("CUDA fails on cuda:{} before graphics is involved", step.device),
                    {step.detail},
                    std::string(windows_repair)};
    if (step.stage == Stage::context) {
        if (facts.probe.passed(Stage::context)) verdict.severity = Severity::warning;
        if (step.code == cuda_result::out_of_memory)
            verdict.fix = "The GPU's memory is full. Close a program that nvidia-smi lists.";
        return verdict;
    }
    for (const Adapter& adapter : facts.probe.adapters)
        verdict.evidence.push_back("DXGI lists " + adapter.name);
    if (step.stage == Stage::driver) {
        verdict.id = "no-driver";
        verdict.message = "There is no usable NVIDIA driver";
        verdict.fix =
            "If this machine has an NVIDIA GPU, install its driver from NVIDIA; the CUDA Toolkit "
            "alone is not one.";
    } else if (facts.machine.variables.contains("CUDA_VISIBLE_DEVICES")) {
        verdict.id = "all-devices-hidden";
        verdict.message = "CUDA_VISIBLE_DEVICES may hide every GPU";
        verdict.evidence.push_back(variable_evidence(facts.machine, "CUDA_VISIBLE_DEVICES"));
        verdict.fix = "Unset CUDA_VISIBLE_DEVICES, or name a GPU that nvidia-smi -L lists.";
    } else {
        verdict.id = "no-device";
        verdict.message = "The driver loads but gives CUDA no GPU";
        if (!has_nvidia_adapter(facts.probe))
            verdict.fix =
                "Enable the NVIDIA GPU in Device Manager. On a laptop, leave the maker's "
                "power-saving or integrated-only mode, which switches it off.";
    }
    return verdict;
}

Verdict no_shared_adapter(const Facts& facts) {
    const Probe& probe = facts.probe;
    Verdict verdict{"no-shared-adapter", Severity::error, "No Direct3D adapter is a CUDA device",
                    describe_adapters(probe),
                    "A GPU in TCC mode has no adapter: switch it with nvidia-smi -dm 0. In a "
                    "remote session, try at the machine itself."};
    if (has_nvidia_adapter(probe)) verdict.fix = windows_repair;
    if (has_nvidia_adapter(probe) && facts.machine.variables.contains("CUDA_VISIBLE_DEVICES")) {
        verdict.evidence.push_back(variable_evidence(facts.machine, "CUDA_VISIBLE_DEVICES"));
        verdict.fix = "Unset CUDA_VISIBLE_DEVICES, or add the GPU that Direct3D runs on to it.";
    }
    return verdict;
}

}  // namespace

void add_vulkan_causes(const Facts& facts, std::vector<Verdict>& verdicts) {
    const Probe& probe = facts.probe;
    if (probe.gpus.empty() || probe.adapters.empty() || probe.adapters[0].cuda_device >= 0) return;
    if (const Adapter* const shares = first_that_shares(probe)) {
        verdicts.push_back({"vulkan-first-device", Severity::note,
                            "Vulkan's first device cannot share with CUDA",
                            describe_adapters(probe),
                            fmt::format("Do not take the first VkPhysicalDevice. Take the one "
                                        "whose deviceUUID is the uuid in cudaDeviceProp: here, {}.",
                                        shares->name)});
    } else {
        verdicts.push_back({"vulkan-not-nvidia", Severity::note,
                            "No Vulkan device is a CUDA device", describe_adapters(probe),
                            "Only interop with Vulkan needs one. Install the driver's Vulkan part: "
                            "nvidia-vulkan-icd on Debian, libnvidia-gl on Ubuntu. Check "
                            "VK_DRIVER_FILES, VK_ICD_FILENAMES and CUDA_VISIBLE_DEVICES."});
    }
}

void add_direct3d_causes(const Facts& facts, std::vector<Verdict>& verdicts) {
    const Probe& probe = facts.probe;
    for (const Step& step : probe.steps) {
        if (step.outcome != Outcome::failed) continue;
        if (step.stage <= Stage::context) verdicts.push_back(windows_cuda_cause(facts, step));
        if (step.stage == Stage::adapter_device) verdicts.push_back(no_shared_adapter(facts));
        if (step.stage == Stage::adapters)
            verdicts.push_back(
                {"no-adapter",
                 Severity::error,
                 "DXGI lists no adapter",
                 {step.detail},
                 "Install the graphics drivers, and run this on the desktop, not as a service."});
    }
    const Adapter* const shares = first_that_shares(probe);
    if (shares == nullptr || shares == probe.adapters.data()) return;
    verdicts.push_back(
        {"hybrid-graphics", Severity::warning,
         fmt::format("A program that takes the default adapter gets {}, and cannot share with CUDA",
                     probe.adapters[0].name),
         describe_adapters(probe),
         fmt::format("Go through the adapters, and give D3D11CreateDevice the one for which "
                     "cudaD3D11GetDevice succeeds, with D3D_DRIVER_TYPE_UNKNOWN: here, {}.\n"
                     "Without changing the program: in Settings > System > Display > Graphics, set "
                     "it to High performance.",
                     shares->name)});
}

}  // namespace texscope::doctor
