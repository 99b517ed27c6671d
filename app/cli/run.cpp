#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <semaphore>

#include "cli/commands.h"
#include "cli/debug_report.h"
#include "core/limits.h"
#include "io/image_file.h"
#include "pipeline/compare.h"
#include "pipeline/recovery.h"
#include "pipeline/workspace/consent.h"
#include "report/sarif.h"

namespace texscope {
namespace {

/// Interop needs a GL context on the GPU. Without one, the device reports the staged transport.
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

/// Saves the session, so that the restarted process can report a kernel fault that kills this one.
void prepare_for_fault(const Pipeline& pipeline, const Log& log) {
    RecoveryMemory* const recovery = RecoveryMemory::inherited();
    if (recovery == nullptr) return;
    // Of several passes, it is not known which one will have faulted.
    const bool is_alone = pipeline.passes().size() == 1 && pipeline.program();
    Session session{pipeline.settings(), "{}", log.entries(),
                    is_alone ? pipeline.program()->crash_place() : SourceLine()};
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

std::string key_to_save(const Pipeline& pipeline, const std::string& name) {
    return std::ranges::count(pipeline.settings().texture_names(), name) > 0 &&
                   !pipeline.textures().contains("@" + name)
               ? name
               : "@" + name;
}

/// In Shape::stacked.
Point history_texel(const Options& options, const Pipeline& pipeline) {
    const TexelPlace& place = *options.history;
    return {place.x,
            place.z * pipeline.texture(pipeline.result_key()).shape().size.height + place.y};
}

void require_sensible(const Options& options, const Pipeline& pipeline) {
    require_accepted_parameters(options.named_parameters, pipeline.passes());
    const Shape& shape = pipeline.texture(pipeline.result_key()).shape();
    if (const auto& place = options.history; place && !shape.contains(*place)) {
        throw UsageError(
            fmt::format("--history {},{}{} is outside the output, which is {}", place->x, place->y,
                        place->z > 0 ? fmt::format(",{}", place->z) : "", size_text(shape)));
    }
    for (const auto& save : options.saves) {
        if (pipeline.can_step() && !pipeline.textures().contains(key_to_save(pipeline, save.first)))
            throw UsageError(fmt::format(
                "--save: '{}' is not bound to a scratch texture or a file, and is none of {}",
                save.first, fmt::join(pipeline.settings().texture_names(), ", ")));
    }
}

/// Returns whether all steps ended well.
bool run_steps(Pipeline& pipeline, const Options& options, u64 steps,
               std::map<std::string, Comparison>& comparisons) {
    if (steps > 1 && !pipeline.plan().can_swap() && !pipeline.settings().has_pass_list())
        pipeline.log().note("run",
                            "input and output differ in size, format, kind or levels, so they do "
                            "not swap between steps");
    // Run the last step separately if texel history or the CPU comparison needs work around it.
    const u64 together = options.history || options.compare_with_cpu ? steps - 1 : steps;
    for (u64 done = 0; done < together; done += limits::steps_per_frame) {
        if (!pipeline.step(
                static_cast<int>(std::min<u64>(together - done, limits::steps_per_frame))))
            return false;
    }
    if (together == steps) return true;
    if (options.history)
        pipeline.watch(Watch{pipeline.result_key(), history_texel(options, pipeline)});
    if (!options.compare_with_cpu) return pipeline.step(1);
    const std::optional<Comparison> difference = step_and_compare_with_cpu(pipeline, {});
    if (difference) comparisons["cpu"] = *difference;
    return difference.has_value();
}

/// Asks, on a terminal, before running an unsandboxed kernel. Throws UsageError unless the user
/// agrees.
void require_consent(Pipeline& pipeline, const Program& program) {
    const std::string question =
        "this workspace's kernel can do all that you can, as the CPU device has no sandbox on this "
        "machine. It is compiled from:\n" +
        code_listing(program);
    if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0)
        throw UsageError(question + "To run it, add --trust");
    fmt::print(stderr, "texscope: {}Run it, now and while these stay as they are? [y/N] ",
               question);
    std::string answer;
    std::getline(std::cin, answer);
    if (!is_one_of(lower_case(trim(answer)), "y yes")) throw UsageError("the kernel was not run");
    give_consent(program);
    pipeline.recompile();
    pipeline.compile_if_wanted();
}

/// On a terminal, shows progress for a compile that takes over a second.
void compile_with_progress(Pipeline& pipeline, const CompileRequest& request) {
    std::counting_semaphore<> news(0);
    BackgroundCompiler compiler([&] { news.release(); });
    compiler.start(request);
    std::string shown;
    std::optional<Compilation> done;
    while (!(done = compiler.take())) {
        const CompileProgress progress = *compiler.progress();
        const std::chrono::duration<double> waited =
            std::chrono::steady_clock::now() - progress.start;
        if (waited.count() > 1) {
            shown = fmt::format("compiling: {}, {:.0f} s; Ctrl+C cancels", progress.stage,
                                waited.count());
            fmt::print(stderr, "\r{:<60}", shown);
        }
        std::ignore = news.try_acquire_for(std::chrono::milliseconds(250));
    }
    if (!shown.empty()) fmt::print(stderr, "\r{:<60}\r", "");
    if (!done->failure.empty()) throw SystemError(done->failure);
    pipeline.install(std::move(*done));
}

}  // namespace

int run_command(const Options& options, Log& log) {
    const auto conclude = [&](const Report& report) {
        save_sarif(options.sarif, report.findings);
        return print_report(report, options.json);
    };
    if (const std::optional<Report> report = report_of_incident()) return conclude(*report);
    const Settings& settings = options.workspace.settings;
    const u64 steps = options.steps.value_or(1);
    const std::unique_ptr<GlContext> context = context_for_interop(settings, steps, log);
    const auto reporting = context ? std::make_unique<GlReporting>(log) : nullptr;
    Pipeline pipeline(log, context ? std::optional(current_gl_facts()) : std::nullopt);
    pipeline.configure(settings);

    std::map<std::string, Comparison> comparisons;
    bool has_result = steps == 0;
    if (steps > 0 && isatty(STDERR_FILENO) == 0) pipeline.compile_if_wanted();
    while (const auto request = steps > 0 ? pipeline.wanted_compile() : std::nullopt)
        compile_with_progress(pipeline, *request);
    while (const PassStatus* const pass = awaiting_consent(pipeline.passes()))
        require_consent(pipeline, *pass->program);
    if (steps > 0) require_sensible(options, pipeline);
    if (steps > 0 && pipeline.can_step()) {
        prepare_for_fault(pipeline, log);
        has_result = run_steps(pipeline, options, steps, comparisons);
    }
    std::shared_ptr<const Json> debugged;
    if (options.debugs() && pipeline.can_step())
        debugged = std::make_shared<Json>(
            debug_launch(pipeline.copy_launch(pipeline.result_key(), {}), options, log));
    std::optional<TexelHistory> history;
    const HeldTexture result =
        pipeline.textures().at(steps == 0 ? input_key : pipeline.result_key());
    if (has_result) {
        if (options.history)
            history = pipeline.history(pipeline.result_key(), history_texel(options, pipeline));
        if (!options.output.empty()) save_and_log(options.output, result.texture->download(), log);
        // A paused step has not made its swap yet, as in the window.
        if (!settings.stops_after_selected) pipeline.make_pending_swap();
        for (const auto& [name, path] : options.saves) {
            const std::string key = key_to_save(pipeline, name);
            if (pipeline.textures().contains(key))
                save_and_log(path, pipeline.texture(key).download(), log);
        }
    }
    if (has_result && !settings.reference.empty()) {
        const HeldTexture& reference = pipeline.textures().at(reference_key);
        if (reference.shape().size != result.shape().size ||
            reference.shape().depth != result.shape().depth) {
            throw UsageError(fmt::format("the reference is {}, and the output {}",
                                         size_text(reference.shape()), size_text(result.shape())));
        }
        comparisons["reference"] = compare_textures(result, reference);
    }
    Report report = report_of(pipeline);
    report.history = history;
    report.debug = debugged;
    report.comparisons = comparisons;
    report.log = log.entries();
    return conclude(report);
}

}  // namespace texscope
