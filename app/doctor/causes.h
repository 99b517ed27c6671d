// The known reasons for a failing stage.
#pragma once

#include <vector>

#include "doctor/verdicts.h"

namespace texscope::doctor {

void add_cuda_causes(const Facts& facts, std::vector<Verdict>& verdicts);
void add_gl_causes(const Facts& facts, std::vector<Verdict>& verdicts);

bool is_wsl(const Machine& machine);
/// "Intel 8086:9a49 (i915)".
std::string to_string(const PciDisplay& display);
void add_pci_evidence(const Machine& machine, Verdict& verdict);
/// "NAME=value" or "NAME is not set".
std::string variable_evidence(const Machine& machine, const std::string& name);

inline constexpr std::string_view nvidia_pci_vendor = "10de";

}  // namespace texscope::doctor
