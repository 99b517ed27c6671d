// The known reasons for a failing stage.
#pragma once

#include <vector>

#include "doctor/verdicts.h"

namespace texscope::doctor {

void add_cuda_causes(const Facts& facts, std::vector<Verdict>& verdicts);
void add_gl_causes(const Facts& facts, std::vector<Verdict>& verdicts);

void add_vulkan_causes(const Facts& facts, std::vector<Verdict>& verdicts);
/// On Windows, in place of all of those.
void add_direct3d_causes(const Facts& facts, std::vector<Verdict>& verdicts);

/// "0: NVIDIA H100, which is cuda:0", for each adapter.
std::vector<std::string> describe_adapters(const Probe& probe);
bool is_wsl(const Machine& machine);
/// "Intel 8086:9a49 (i915)".
std::string to_string(const PciDisplay& display);
void add_pci_evidence(const Machine& machine, Verdict& verdict);
/// "NAME=value" or "NAME is not set".
std::string variable_evidence(const Machine& machine, const std::string& name);

inline constexpr std::string_view windows_repair =
    "Restart Windows. If it stays so, install NVIDIA's driver again, as a clean installation.";
inline constexpr std::string_view nvidia_pci_vendor = "10de";

}  // namespace texscope::doctor
