#include "doctor/facts.h"

#include <fmt/format.h>

namespace texscope::doctor {

const Step* Probe::find(Stage stage, Outcome outcome) const {
    for (const Step& step : steps) {
        if (step.stage == stage && step.outcome == outcome) return &step;
    }
    return nullptr;
}

std::string Machine::variable(const std::string& name) const {
    const auto found = variables.find(name);
    return found != variables.end() ? found->second : std::string();
}

bool Machine::names_display() const {
    return !variable("DISPLAY").empty() || !variable("WAYLAND_DISPLAY").empty();
}

std::string cuda_version_text(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace texscope::doctor
