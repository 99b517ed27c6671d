// The report as plain text.
#include <fmt/format.h>

#include "doctor/causes.h"
#include "doctor/verdicts.h"

namespace texscope::doctor {
namespace {

/// Further lines of `text` line up under its first.
void add_lines(std::string& report, std::string label, std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
        report += label + printable(line);
        report.erase(report.find_last_not_of(' ') + 1);
        report += '\n';
        label.assign(label.size(), ' ');
    }
}

void add_machine(std::string& report, const Machine& machine, bool is_for_windows) {
    const std::string built = machine.runtime_version == 0
                                  ? "without CUDA"
                                  : "with CUDA " + cuda_version_text(machine.runtime_version);
    add_lines(
        report, "texscope     ",
        is_for_windows ? machine.texscope : fmt::format("{}, built {}", machine.texscope, built));
    add_lines(report, "system       ",
              fmt::format("{}, {}{}", machine.system, machine.kernel,
                          machine.in_container ? ", in a container" : ""));
    if (!machine.kernel_module.empty())
        add_lines(report, "module       ", "nvidia " + machine.kernel_module);
    for (const PciDisplay& display : machine.pci_displays)
        add_lines(report, "PCI display  ", to_string(display));
    for (const auto& variable : machine.variables)
        add_lines(report, "environment  ", variable_evidence(machine, variable.first));
}

}  // namespace

std::string text_report(const Facts& facts, const Diagnosis& diagnosis) {
    std::string report;
    add_machine(report, facts.machine, facts.probe.is_direct3d);
    report += '\n';
    for (const StageResult& result : diagnosis.stages) {
        const std::string_view status =
            result.status == Status::failed ? "FAILED" : name_of(result.status);
        add_lines(report, fmt::format("{:<9}{:<20}", status, title_of(result.stage)),
                  result.detail);
    }
    for (const Verdict& verdict : diagnosis.verdicts) {
        report += '\n';
        add_lines(report, fmt::format("{}: ", name_of(verdict.severity)),
                  fmt::format("{} [{}]", verdict.message, verdict.id));
        for (const std::string& evidence : verdict.evidence) add_lines(report, "  - ", evidence);
        add_lines(report, "  fix: ", verdict.fix);
    }
    report += fmt::format("\n{}\n", diagnosis.summary);
    if (diagnosis.offers_relaunch)
        report += "texscope doctor --relaunch opens the window with the PRIME variables set.\n";
    return report;
}

}  // namespace texscope::doctor
