#include "pipeline/compare.h"

#include <fmt/format.h>

#include "core/image/measure.h"

namespace texscope {

std::optional<Difference> step_and_compare_with_cpu(Pipeline& pipeline, const Mouse& mouse) {
    Settings settings = pipeline.settings();
    settings.device = "cpu";
    settings.timeout_seconds = std::max(settings.timeout_seconds, 60.0);
    Log unheard;
    Pipeline cpu(unheard, std::nullopt);
    cpu.configure(settings);
    cpu.compile_if_wanted();
    if (cpu.can_step()) {
        cpu.restore(pipeline.checkpoint());
        for (const auto& [key, resource] : pipeline.resources()) {
            if (is_parameter_key(key)) cpu.texture(key).upload(resource.texture->download());
        }
    }
    if (!cpu.can_step() || !cpu.step(1, mouse))
        throw UsageError("cannot compare with the CPU: " + cpu.findings().at(0).message);
    if (!pipeline.step(1, mouse)) return std::nullopt;

    pipeline.hold(cpu_result_key, "CPU result", cpu.texture(output_key).download());
    const Difference difference =
        pipeline.texture(output_key).compare(pipeline.texture(cpu_result_key));
    if (difference.texels == 0) return difference;
    const Size size = pipeline.plan().output.size;
    Finding finding(Rule::devices_differ,
                    fmt::format("between {} and the CPU, {}", pipeline.device().info().id,
                                describe(difference, size)),
                    "last bits differ where math functions or fused multiply-adds do; larger gaps "
                    "point to a race or to undefined behaviour",
                    pipeline.program()->signature.where);
    finding.count = difference.texels;
    finding.texture = output_key;
    finding.texel = point_at(static_cast<i64>(difference.first), size.width);
    pipeline.add_finding(std::move(finding));
    return difference;
}

std::string describe(const Difference& difference, Size size) {
    if (difference.texels == 0)
        return fmt::format("all {} are the same", count_of(size.area(), "texel"));
    return fmt::format("{} of {} differ, by at most {:.6g} (RMS {:.3g})",
                       with_commas(difference.texels), count_of(size.area(), "texel"),
                       difference.largest, root_mean_square(difference));
}

}  // namespace texscope
