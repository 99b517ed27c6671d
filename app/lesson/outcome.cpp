#include "lesson/outcome.h"

#include "pipeline/inspect/comparison.h"
#include "pipeline/pipeline.h"
#include "trace/capture/reader.h"
#include "trace/rules/rules.h"

namespace texscope::lesson {

bool Outcome::meets(const Expectation& expectation) const {
    if (expectation.differs) return differing_texels > 0U;
    if (!expectation.finding) return contains(output, expectation.output);
    return std::any_of(findings.begin(), findings.end(),
                       [&](const Finding& finding) { return finding.rule == expectation.finding; });
}

Outcome run_kernel(const Lesson& lesson, const Part& part, Which which, const Settings& machine,
                   Log& log) {
    Pipeline pipeline(log, std::nullopt);
    pipeline.configure(workspace_of(lesson, part, which, machine).settings);
    pipeline.compile_if_wanted();
    Outcome outcome{pipeline.device().info().id};
    const bool has_run =
        pipeline.can_step() && pipeline.step(static_cast<int>(part.versions[which].steps));
    if (has_run && !pipeline.settings().reference.empty() &&
        pipeline.texture(reference_key).shape().size == pipeline.plan().output.size)
        outcome.differing_texels = compare_textures(pipeline.textures().at(output_key),
                                                    pipeline.textures().at(reference_key))
                                       .texels;
    outcome.findings = pipeline.findings();
    // How the workbench bound the kernel is no part of the lesson.
    std::erase_if(outcome.findings,
                  [](const Finding& finding) { return finding.rule == Rule::binding_guessed; });
    for (Finding& finding : outcome.findings)
        finding.where.file = std::filesystem::path(finding.where.file).filename();
    return outcome;
}

Outcome outcome_of(const ProgramRun& run) {
    return {run.is_live ? "live" : "recorded",
            trace::check_capture(trace::read_capture(run.capture)), run.output};
}

}  // namespace texscope::lesson
