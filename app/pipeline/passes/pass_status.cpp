#include "pipeline/passes/pass_status.h"

#include <fmt/format.h>

namespace texscope {

const PassStatus* awaiting_consent(std::span<const PassStatus> passes) {
    const auto found = std::ranges::find(passes, true, &PassStatus::awaits_consent);
    return found != passes.end() ? &*found : nullptr;
}

void require_accepted_parameters(const std::vector<std::string>& given,
                                 std::span<const PassStatus> passes) {
    for (const PassStatus& pass : passes) {
        if (!pass.plan.usage_error.empty()) throw UsageError(pass.plan.usage_error);
    }
    require_known_names(given, passes);
}

void require_known_names(const std::vector<std::string>& given,
                         std::span<const PassStatus> passes) {
    for (const std::string& name : given) {
        const auto may_use_it = [&](const PassStatus& pass) {
            return pass.program ? std::ranges::count(pass.plan.unused_names, name) == 0
                                : pass.compilation != nullptr;
        };
        if (std::ranges::any_of(passes, may_use_it)) continue;
        std::vector<std::string_view> entries;
        std::vector<std::string_view> names;
        for (const PassStatus& pass : passes) {
            if (!pass.program) continue;
            entries.push_back(pass.program->signature.entry);
            for (const Parameter& parameter : pass.program->signature.parameters) {
                if (std::ranges::count(names, parameter.name) == 0) names.push_back(parameter.name);
            }
        }
        if (entries.empty()) return;
        throw UsageError(
            fmt::format("{} uses no parameter or __constant__ variable named '{}'; it has {}",
                        entries.size() == 1 ? entries[0] : "this list of passes", name,
                        fmt::join(names, ", ")));
    }
}

}  // namespace texscope
