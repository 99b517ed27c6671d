#include <fmt/format.h>

#include "cli/commands.h"
#include "core/limits.h"
#include "io/image_file.h"
#include "pipeline/compare.h"
#include "pipeline/recovery.h"

namespace texscope {
namespace {

/// Interop needs a GL context on the GPU. Where there is none, the device says that it stages.
std::unique_ptr<GlContext> context_for_interop(const Settings& settings, u64 steps, Log& log) {
    const bool wanted = settings.transport == Transport::interop ||
                        (settings.transport == Transport::automatic && steps > 0);
    if (!wanted || lower_case(settings.device) == "cpu" || cuda_devices().cuda.empty())
        return nullptr;
    try {
        return make_offscreen_context(OffscreenChoice::nvidia_only);
    } catch (const SystemError& error) {
        log.note("GL", error.what());
        return nullptr;
    }
}

/// Tells the next process what to report if a kernel ends this one.
void prepare_for_fault(const Pipeline& pipeline, const Log& log) {
    RecoveryMemory* const recovery = RecoveryMemory::inherited();
    if (recovery == nullptr) return;
    Session session{pipeline.settings(), "{}", log.entries(), pipeline.program()->signature.where};
    session.settings.device = pipeline.device().info().id;
    session.settings.transport = pipeline.transport();
    store_session(*recovery, session);
}

std::optional<Report> report_of_incident() {
    RecoveryMemory* const recovery = RecoveryMemory::inherited();
    const std::optional<Incident> incident =
        recovery != nullptr ? recovery->take_incident() : std::nullopt;
    if (!incident) return std::nullopt;
    const Session session = load_session(*recovery).value_or(Session());
    Report report{session.settings.device, {}, session.settings.transport};
    report.findings = {incident_finding(*incident, session)};
    report.log = session.log;
    return report;
}

void require_sensible(const Options& options, const Pipeline& pipeline) {
    require_accepted_parameters(options, pipeline.plan(), pipeline.program()->signature);
    const Size size = pipeline.plan().output.size;
    if (options.history && !size.contains(*options.history)) {
        throw UsageError(fmt::format("--history {},{} is outside the output, which is {}",
                                     options.history->x, options.history->y, to_string(size)));
    }
    for (const auto& save : options.saves) {
        if (!pipeline.resources().contains("@" + save.first))
            throw UsageError(fmt::format("--save: '{}' is not bound to a scratch texture or a file",
                                         save.first));
    }
}

/// Returns whether all steps ended well.
bool run_steps(Pipeline& pipeline, const Options& options, u64 steps,
               std::vector<Comparison>& comparisons) {
    if (steps > 1 && !pipeline.plan().can_swap())
        pipeline.log().note(
            "run", "input and output differ in size or format, so they do not swap between steps");
    // The last step is apart when there is more to do around it.
    const u64 together = options.history || options.compare_with_cpu ? steps - 1 : steps;
    for (u64 done = 0; done < together; done += limits::steps_per_frame) {
        if (!pipeline.step(
                static_cast<int>(std::min<u64>(together - done, limits::steps_per_frame))))
            return false;
    }
    if (together == steps) return true;
    if (options.history) pipeline.watch(Watch{output_key, *options.history});
    if (!options.compare_with_cpu) return pipeline.step(1);
    const std::optional<Difference> difference = step_and_compare_with_cpu(pipeline, {});
    if (difference) comparisons.push_back({"cpu", pipeline.plan().output.size, *difference});
    return difference.has_value();
}

void save(Texture& texture, const std::string& path, Log& log) {
    for (const std::string& loss : save_image(path, texture.download()))
        log.warning("file", fmt::format("{}: {}", path, loss));
}

}  // namespace

int run_command(const Options& options, Log& log) {
    if (const std::optional<Report> report = report_of_incident())
        return print_report(*report, options.json);
    const Settings& settings = options.workspace.settings;
    const u64 steps = options.steps.value_or(1);
    const std::unique_ptr<GlContext> context = context_for_interop(settings, steps, log);
    const auto reporting = context ? std::make_unique<GlReporting>(log) : nullptr;
    Pipeline pipeline(log, context ? std::optional(current_gl_facts()) : std::nullopt);
    pipeline.configure(settings);

    std::vector<Comparison> comparisons;
    bool has_result = steps == 0;
    if (steps > 0) pipeline.compile_if_wanted();
    if (pipeline.program()) require_sensible(options, pipeline);
    if (pipeline.can_step()) {
        prepare_for_fault(pipeline, log);
        has_result = run_steps(pipeline, options, steps, comparisons);
    }
    std::optional<TexelHistory> history;
    Texture& result = pipeline.texture(steps == 0 ? input_key : output_key);
    if (has_result) {
        if (options.history) history = pipeline.history(output_key, *options.history);
        if (!options.output.empty()) save(result, options.output, log);
        for (const auto& [name, path] : options.saves) {
            if (steps > 0) save(pipeline.texture("@" + name), path, log);
        }
    }
    if (has_result && !settings.reference.empty()) {
        Texture& reference = pipeline.texture(reference_key);
        if (reference.shape().size != result.shape().size) {
            throw UsageError(fmt::format("the reference is {}, and the output {}",
                                         to_string(reference.shape().size),
                                         to_string(result.shape().size)));
        }
        comparisons.push_back({"reference", result.shape().size, result.compare(reference)});
    }
    Report report = report_of(pipeline);
    report.history = history;
    report.comparisons = comparisons;
    report.log = log.entries();
    return print_report(report, options.json);
}

}  // namespace texscope
