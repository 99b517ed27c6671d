#include "doctor/verdicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "doctor/causes.h"

namespace texscope::doctor {
namespace {

bool is_optional(Stage stage) {
    return stage == Stage::nvrtc || stage == Stage::cupti || stage == Stage::formats ||
           stage == Stage::vulkan;
}

std::string step_text(const Step& step) {
    return step.device < 0 ? step.detail : fmt::format("cuda:{}: {}", step.device, step.detail);
}

StageResult stage_result(const Probe& probe, Stage stage) {
    std::vector<std::string> details;
    bool any_failed = false;
    for (const Step& step : probe.steps) {
        if (step.stage != stage) continue;
        if (step.outcome == Outcome::running) return {stage, Status::running, {}};
        if (step.outcome == Outcome::skipped) return {stage, Status::skipped, step.detail};
        any_failed = any_failed || step.outcome != Outcome::passed;
        details.push_back(step_text(step));
    }
    if (details.empty()) return {stage, Status::skipped, {}};
    // A failure is only a warning if the stage is optional, if it passed on another GPU, or if the
    // round trip works although GL's GPU is unknown.
    const bool bearable = is_optional(stage) || probe.passed(stage) ||
                          (stage == Stage::gl_device && probe.passed(Stage::round_trip));
    const Status failure = bearable ? Status::warning : Status::failed;
    return {stage, any_failed ? failure : Status::passed,
            fmt::format("{}", fmt::join(details, "\n"))};
}

void add_breakdowns(const Probe& probe, Diagnosis& diagnosis) {
    for (const Step& step : probe.steps) {
        const bool hung = step.outcome == Outcome::hung;
        if (!hung && step.outcome != Outcome::crashed) continue;
        const bool harmless = diagnosis.interop_works || is_optional(step.stage);
        std::string fix =
            "Look for NVRM or Xid lines in dmesg, reboot, and if it stays so reinstall the driver.";
        if (step.stage == Stage::renderer)
            fix = "See whether glxinfo -B does the same. If so, repair the display or GL driver.";
        if (step.stage == Stage::vulkan)
            fix =
                "See whether vulkaninfo does the same. If so, repair the Vulkan driver that it "
                "stops in.";
        if (probe.is_direct3d) fix = windows_repair;
        // NVRTC loads the driver too, so blame the toolkit only if the driver is known to work.
        if ((step.stage == Stage::nvrtc || step.stage == Stage::cupti) &&
            probe.passed(Stage::devices))
            fix = "Reinstall the CUDA Toolkit, or set CUDA_HOME to another.";
        diagnosis.verdicts.push_back({hung ? "probe-hung" : "probe-crashed",
                                      harmless ? Severity::warning : Severity::error,
                                      fmt::format("The probe {} at the stage '{}'",
                                                  hung ? "hung" : "crashed", title_of(step.stage)),
                                      {step_text(step)},
                                      fix});
    }
}

bool offers_relaunch(const Facts& facts, const Diagnosis& diagnosis) {
    if (diagnosis.interop_works || facts.probe.is_direct3d) return false;
    if (!facts.offloaded.steps.empty()) return facts.offloaded.passed(Stage::round_trip);
    return facts.machine.variable("__NV_PRIME_RENDER_OFFLOAD") != "1" &&
           std::ranges::count(diagnosis.verdicts, "hybrid-graphics", &Verdict::id) > 0;
}

}  // namespace

std::string_view title_of(Stage stage) {
    static constexpr std::array<std::string_view, Names<Stage>::names.size()> titles{
        "Driver library", "Driver version", "Devices",          "Context and memory", "NVRTC",
        "CUPTI",          "GL renderer",    "GL's CUDA device", "Round trip",         "Formats",
        "Vulkan devices", "DXGI adapters",  "Pairs that share"};
    return titles.at(static_cast<std::size_t>(stage));
}

std::vector<StageResult> stage_results(const Probe& probe) {
    std::vector<StageResult> results;
    using enum Stage;
    for (const Stage stage :
         probe.is_direct3d
             ? std::vector{driver, devices, context, adapters, adapter_device, round_trip}
             : std::vector{driver, version, devices, context, nvrtc, cupti, renderer, gl_device,
                           round_trip, formats, vulkan})
        results.push_back(stage_result(probe, stage));
    return results;
}

Diagnosis diagnose(const Facts& facts) {
    Diagnosis diagnosis;
    diagnosis.stages = stage_results(facts.probe);
    const auto failed = std::ranges::find(diagnosis.stages, Status::failed, &StageResult::status);
    if (failed != diagnosis.stages.end()) diagnosis.first_failure = failed->stage;
    const Step* const trip = facts.probe.find(Stage::round_trip, Outcome::passed);
    diagnosis.interop_works = trip != nullptr && !diagnosis.first_failure;
    if (diagnosis.interop_works) {
        diagnosis.summary =
            fmt::format("CUDA and {} interop works on cuda:{}.",
                        facts.probe.is_direct3d ? "Direct3D 11" : "OpenGL", trip->device);
    } else if (diagnosis.first_failure) {
        diagnosis.summary = fmt::format("Interop does not work. The first stage to fail: {}.",
                                        title_of(failed->stage));
    } else {
        diagnosis.summary = "Interop is not known to work: the round trip was not tried.";
    }

    std::vector<Verdict>& verdicts = diagnosis.verdicts;
    add_breakdowns(facts.probe, diagnosis);
    if (facts.probe.is_direct3d) {
        add_direct3d_causes(facts, verdicts);
    } else {
        add_cuda_causes(facts, verdicts);
        add_gl_causes(facts, verdicts);
        add_vulkan_causes(facts, verdicts);
    }
    if (!diagnosis.interop_works &&
        std::ranges::count(verdicts, Severity::error, &Verdict::severity) == 0) {
        verdicts.push_back(
            {"unexplained",
             Severity::error,
             "This failure matches no known cause",
             {diagnosis.first_failure ? failed->detail : diagnosis.summary},
             facts.probe.is_direct3d
                 ? std::string(windows_repair)
                 : "Look for NVRM or Xid lines in dmesg, and send this report with them "
                   "to texscope's maintainers."});
    }
    std::ranges::stable_sort(verdicts, std::greater(), &Verdict::severity);
    diagnosis.offers_relaunch = offers_relaunch(facts, diagnosis);
    return diagnosis;
}

}  // namespace texscope::doctor
