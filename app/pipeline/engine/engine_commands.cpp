// What each command does, on the engine's thread.
#include <fmt/format.h>

#include <utility>

#include "io/image_file.h"
#include "pipeline/compare.h"
#include "pipeline/engine/engine_worker.h"
#include "pipeline/recovery.h"

namespace texscope {
namespace {

/// Whether a step computes something else under the second settings.
bool changes_result(Settings before, const Settings& after) {
    before.device = after.device;
    before.transport = after.transport;
    return before != after;
}

}  // namespace

void Engine::Worker::carry_out(const command::Configure& configure) {
    const Settings before = pipeline_.settings();
    const Settings& after = configure.settings;
    const bool was_configured = pipeline_.is_configured();
    take_textures();
    if (before.device != after.device || before.transport != after.transport)
        trail_.release_device();
    settings_refused_ = true;
    pipeline_.configure(after);
    settings_refused_ = false;
    engine_.presented_ = {};
    wants_redo_ = wants_redo_ || changes_result(before, after);
    had_error_ = had_error_ && before.pause_on_error == after.pause_on_error;
    if (before.input != after.input || before.pass().kernel != after.pass().kernel)
        next_checkpoint_ = {};
    if (!was_configured || before.device != after.device || before.transport != after.transport) {
        log_.note("device",
                  fmt::format("{} ({}), transport {}; GL on {}", pipeline_.device().info().id,
                              pipeline_.device().info().name, name_of(pipeline_.transport()),
                              gl_.renderer));
    }
    if ((!was_configured || before.input != after.input) && !find_pattern(after.input.name) &&
        !after.missing_files.contains(after.input.name)) {
        log_.note("file", fmt::format("opened {} as {}", after.input.name,
                                      to_string(pipeline_.texture(input_key).shape())));
    }
}

void Engine::Worker::carry_out(const command::Run& run) {
    if (!settings_refused_ || !run.only_if_configured) state_.running = run.running;
}

void Engine::Worker::carry_out(const command::Step& step) {
    state_.running = false;
    steps_asked_ = step.count;
}

void Engine::Worker::carry_out(const command::Swap& swap) {
    pipeline_.swap(swap.first, swap.second);
}

void Engine::Worker::carry_out(const command::Reset& reset) {
    if (std::exchange(settings_refused_, false) && reset.only_if_configured) return;
    take_textures();
    pipeline_.reset();
    had_error_ = false;
    next_checkpoint_ = {};
}

void Engine::Worker::carry_out(const command::Recompile& /*recompile*/) {
    pipeline_.recompile();
    wants_redo_ = true;
}

void Engine::Worker::carry_out(const command::CompareWithCpu& /*compare*/) {
    state_.running = false;
    if (!pipeline_.can_step()) throw UsageError("there is no kernel to compare: see the findings");
    take_textures();
    if (const std::optional<Comparison> difference = step_and_compare_with_cpu(pipeline_, mouse_)) {
        log_.note("compare",
                  fmt::format("step {} on {} and on the CPU: {}", pipeline_.progress().step,
                              pipeline_.device().info().id, describe(*difference)));
    }
}

void Engine::Worker::carry_out(const command::Save& save) {
    take_textures();
    save_and_log(save.path, pipeline_.texture(save.texture).download(), log_);
    log_.note("file", fmt::format("saved {}", save.path.string()));
}

void Engine::Worker::carry_out(const command::CopyLaunch& copy) {
    state_.running = false;
    take_textures();
    try {
        std::optional<Finding> found;
        const u64 steps = copy.from_start && pipeline_.can_step() ? pipeline_.progress().step : 0;
        if (steps > 0) pipeline_.reset();
        for (u64 step = 0; step < steps && !found && pipeline_.step(1); ++step) {
            for (const Finding& one : pipeline_.findings()) {
                if (one.rule == copy.from_start->rule && one.where == copy.from_start->where &&
                    one.pass == copy.from_start->pass && one.severity == copy.from_start->severity)
                    found = one;
            }
        }
        LaunchCopy launch = pipeline_.copy_launch(copy.texture, copy.pass);
        launch.first_finding = found;
        if (steps > 0)
            launch.notes.push_back(
                found ? fmt::format("the workbench is at its step {}, in which this first appears",
                                    pipeline_.progress().step)
                      : "from the start, and without the pointer, it does not appear again");
        copy.answer->set_value(std::move(launch));
    } catch (const std::exception&) {
        copy.answer->set_exception(std::current_exception());
    }
}

void Engine::Worker::carry_out(const command::Recover& recover) {
    Finding finding = recover.finding;
    if (pipeline_.program()) finding.where = pipeline_.program()->signature.where;
    pipeline_.add_finding(std::move(finding));
    take_textures();
    if (const std::optional<Checkpoint> checkpoint =
            load_checkpoint(*RecoveryMemory::inherited())) {
        pipeline_.restore(*checkpoint);
        log_.note("texscope",
                  fmt::format("started CUDA again, with the textures and variables of step {}",
                              checkpoint->progress.step));
    }
}

}  // namespace texscope
