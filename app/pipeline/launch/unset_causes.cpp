#include <fmt/format.h>

#include "pipeline/launch/check_findings.h"

namespace texscope {
namespace {

struct Explanation {
    std::string what_kernel_does;
    std::string advice;
};

/// Nothing unless `parameter` being 0 accounts for `effect`.
std::optional<Explanation> explain(const CheckContext& context, const Parameter& parameter,
                                   const Finding& effect,
                                   const std::map<std::string, Coverage>& coverages) {
    const Usage& usage = context.program.signature.usage;
    const std::string name(parameter.own_name());
    const bool is_factor = usage.factors.contains(name);
    if (effect.rule == Rule::non_finite_value && effect.severity != Severity::note &&
        usage.divisors.contains(name))
        return Explanation{"divides by it"};
    if (effect.rule == Rule::fetch_coordinate_scale && is_factor &&
        !context.plan.sampler.normalized)
        return Explanation{"multiplies by it"};

    const auto coverage = coverages.find(effect.texture);
    if ((effect.rule != Rule::texels_unwritten && effect.rule != Rule::write_conflict) ||
        coverage == coverages.end() || parameter.element->numeric == Numeric::floating)
        return std::nullopt;
    const Coverage& written = coverage->second;
    if (written.right < 0 && usage.bounds.contains(name))
        return Explanation{
            "tests against it and writes nothing",
            fmt::format("; if it is a side of the picture, --bind {}=width or height",
                        parameter.name)};
    if (written.right < 0 || !is_factor || (written.right != 0 && written.bottom != 0))
        return std::nullopt;
    return Explanation{
        written.bottom == 0 ? "multiplies by it and writes only row 0"
                            : "multiplies by it and writes only column 0",
        fmt::format("; if it is a row's stride, --bind {}=pitch-elements or pitch-bytes",
                    parameter.name)};
}

}  // namespace

void add_unset_causes(const CheckContext& context, const std::map<std::string, Coverage>& coverages,
                      std::vector<Finding>& findings) {
    for (std::size_t i = 0; i < context.plan.bindings.size(); ++i) {
        const Parameter& parameter = context.program.signature.parameters[i];
        const Binding& binding = context.plan.bindings[i];
        if (!binding.is_unset || binding.numbers[0] != 0) continue;
        std::optional<Finding> cause;
        for (Finding& effect : findings) {
            const std::optional<Explanation> explanation =
                explain(context, parameter, effect, coverages);
            if (!explanation) continue;
            if (!cause) {
                cause.emplace(
                    Rule::parameter_unset,
                    fmt::format("{} has no value and is 0, and the kernel {}", parameter.name,
                                explanation->what_kernel_does),
                    fmt::format("use --set {}=...{}", parameter.name, explanation->advice),
                    parameter.where);
            }
            cause->severity = std::max({cause->severity, effect.severity, Severity::warning});
            cause->parameter = effect.parameter = parameter.name;
            effect.hint = fmt::format("give {} a value first", parameter.name);
            effect.fix.reset();
        }
        if (cause) findings.push_back(std::move(*cause));
    }
}

}  // namespace texscope
