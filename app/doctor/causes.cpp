#include "doctor/causes.h"

#include <fmt/format.h>

namespace texscope::doctor {

bool is_wsl(const Machine& machine) { return contains(lower_case(machine.kernel), "microsoft"); }

std::string to_string(const PciDisplay& display) {
    std::string_view maker;
    if (display.vendor == nvidia_pci_vendor) maker = "NVIDIA ";
    if (display.vendor == "8086") maker = "Intel ";
    if (display.vendor == "1002") maker = "AMD ";
    return fmt::format("{}{}:{} ({})", maker, display.vendor, display.device,
                       display.driver.empty() ? "no driver" : display.driver);
}

std::vector<std::string> describe_adapters(const Probe& probe) {
    std::vector<std::string> lines;
    for (const Adapter& adapter : probe.adapters) {
        lines.push_back(fmt::format("{}: {}, {}", lines.size(), adapter.name,
                                    adapter.cuda_device >= 0
                                        ? fmt::format("which is cuda:{}", adapter.cuda_device)
                                        : "which is no CUDA device"));
    }
    return lines;
}

void add_pci_evidence(const Machine& machine, Verdict& verdict) {
    for (const PciDisplay& display : machine.pci_displays)
        verdict.evidence.push_back("PCI display device: " + to_string(display));
}

std::string variable_evidence(const Machine& machine, const std::string& name) {
    return name + (machine.variables.contains(name) ? "=" + machine.variable(name) : " is not set");
}

}  // namespace texscope::doctor
