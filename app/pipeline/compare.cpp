#include "pipeline/compare.h"

#include <fmt/format.h>

namespace texscope {

std::optional<Comparison> step_and_compare_with_cpu(Pipeline& pipeline, const Mouse& mouse) {
    Settings settings = pipeline.settings();
    settings.device = "cpu";
    settings.timeout_seconds = std::max(settings.timeout_seconds, 60.0);
    Log unheard;
    Pipeline cpu(unheard, std::nullopt);
    cpu.configure(settings);
    cpu.compile_if_wanted();
    if (cpu.can_step()) cpu.restore(pipeline.checkpoint());
    if (!cpu.can_step() || !cpu.step(1, mouse))
        throw UsageError("cannot compare with the CPU: " + cpu.findings().at(0).message);
    if (!pipeline.step(1, mouse)) return std::nullopt;

    pipeline.hold(cpu_result_key, "CPU result", cpu.texture(pipeline.result_key()).download());
    const Comparison difference = compare_textures(pipeline.textures().at(pipeline.result_key()),
                                                   pipeline.textures().at(cpu_result_key));
    if (difference.texels == 0) return difference;
    const Size size = pipeline.texture(pipeline.result_key()).shape().size;
    Finding finding(Rule::devices_differ,
                    fmt::format("between {} and the CPU, {}", pipeline.device().info().id,
                                describe(difference)),
                    "last bits differ where math functions or fused multiply-adds do; larger gaps "
                    "point to a race or to undefined behaviour",
                    pipeline.program() ? pipeline.program()->signature.where : SourceLine());
    finding.count = difference.texels;
    finding.texture = pipeline.result_key();
    finding.texel = point_at(static_cast<i64>(difference.first), size.width);
    finding.slice = finding.texel->y / size.height;
    finding.texel->y %= size.height;
    pipeline.add_finding(std::move(finding));
    return difference;
}

void log_difference_from_reference(const Pipeline& pipeline) {
    const HeldTexture& result = pipeline.textures().at(pipeline.result_key());
    const auto reference = pipeline.textures().find(reference_key);
    if (reference == pipeline.textures().end() ||
        reference->second.shape().stacked() != result.shape().stacked())
        return;
    const Comparison comparison = compare_textures(result, reference->second);
    pipeline.log().note("reference", fmt::format("the result {} the reference: {}",
                                                 comparison.texels == 0 ? "equals" : "differs from",
                                                 describe(comparison)));
}

}  // namespace texscope
