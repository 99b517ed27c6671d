#include "pipeline/engine/engine_worker.h"

#include <fmt/format.h>

#include <utility>

#include "compile/builtins.h"
#include "core/limits.h"
#include "pipeline/compare.h"
#include "pipeline/recovery.h"

namespace texscope {
namespace {

using namespace std::chrono_literals;

constexpr auto file_check_interval = 40ms;
// A hidden window shows no frames, and the engine then goes on at this pace.
constexpr auto longest_wait_for_window = 500ms;
constexpr auto shortest_checkpoint_interval = 1s;
constexpr int checkpoint_time_share = 100;  // at most one part in this many

bool tell_of_non_finite(const std::vector<Finding>& findings, const std::string& key) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
        const bool is_passed_on = finding.severity == Severity::note && key == input_key;
        return finding.rule == Rule::non_finite_value && (is_passed_on || finding.texture == key);
    });
}

bool needs_kernel(const Command& command) {
    return std::holds_alternative<command::CompareWithCpu>(command) ||
           std::holds_alternative<command::Recover>(command) ||
           std::holds_alternative<command::CopyLaunch>(command);
}

}  // namespace

Engine::Worker::Worker(Engine& engine, Log& log, std::function<void()> on_news)
    : engine_(engine),
      log_(log),
      on_news_(std::move(on_news)),
      pipeline_(log, gl_),
      presenter_(gl_.max_texture_side),
      compiler_([&engine] {
          const std::lock_guard lock(engine.mutex_);
          engine.notify();
      }),
      textures_lock_(engine.textures_mutex_, std::defer_lock) {}

void Engine::Worker::run() {
    while (wait_for_work()) {
        carry_out_commands();
        if (pipeline_.is_configured()) {
            attempt([&] { tend_compiler(); });
            carry_out_commands();
            if (changed_ || steps_due() > 0) attempt([&] { make_frame(); });
        }
        if (changed_) publish();
    }
    take_textures();
    engine_.presented_ = {};
}

bool Engine::Worker::wait_for_work() {
    std::unique_lock lock(engine_.mutex_);
    Inbox& inbox = engine_.inbox_;
    const bool has_work =
        pipeline_.is_configured() && !awaits_kernel() && (steps_asked_ > 0 || !commands_.empty());
    if (!has_work)
        engine_.changed_.wait_for(lock, file_check_interval, [&] { return inbox.has_news; });
    inbox.has_news = false;
    commands_.insert(commands_.end(), inbox.commands.begin(), inbox.commands.end());
    inbox.commands.clear();
    cancels_compile_ = std::exchange(inbox.cancels_compile, false);
    mouse_ = inbox.mouse;
    frames_shown_ = inbox.frames_shown;
    // While running, the next frame answers; a map of its own for each move of the pointer would
    // keep the textures from the window.
    const bool frames_follow = state_.running && state_.can_step;
    if (std::exchange(request_, inbox.request) != inbox.request && !frames_follow) changed_ = true;
    return !inbox.stopping;
}

void Engine::Worker::attempt(const std::function<void()>& work) {
    try {
        work();
        return;
    } catch (const std::bad_alloc&) {
        state_.failure = "there is not enough memory; choose a smaller size or format";
    } catch (const std::exception& error) {
        state_.failure = error.what();
    }
    log_.error("texscope", state_.failure);
    ++state_.failures;
    changed_ = true;
}

void Engine::Worker::take_textures() {
    if (!textures_lock_) textures_lock_.lock();
}

bool Engine::Worker::awaits_kernel() const {
    return compiler_.busy() || pipeline_.wanted_compile().has_value();
}

void Engine::Worker::carry_out_commands() {
    while (!commands_.empty()) {
        const bool configures = std::holds_alternative<command::Configure>(commands_.front());
        const bool ready = pipeline_.is_configured();
        if (ready && (steps_asked_ > 0 || (needs_kernel(commands_.front()) && awaits_kernel())))
            return;
        const Command command = std::move(commands_.front());
        commands_.pop_front();
        ++state_.commands_done;
        changed_ = true;
        // A dragged slider sends many settings, of which only the last matters.
        const bool outdated = configures && ready && !commands_.empty() &&
                              commands_.front().index() == command.index();
        if (!outdated && (ready || configures))
            attempt([&] { std::visit([&](const auto& one) { carry_out(one); }, command); });
    }
}

void Engine::Worker::tend_compiler() {
    std::optional<Compilation> done = compiler_.take();
    if (compiler_.busy() && cancels_compile_) done = compiler_.cancel();
    // The running compile is for outdated settings.
    if (compiler_.busy() && !pipeline_.has_kernel(compiler_.request().kernel)) compiler_.cancel();
    const std::optional<CompileProgress> progress = compiler_.progress();
    if (std::exchange(state_.compile_progress, progress) != progress) changed_ = true;
    if (done) {
        changed_ = true;
        const Compilation made = *done;
        // Newly compiled code is the likeliest to fault, so take a checkpoint first.
        next_checkpoint_ = {};
        take_textures();
        const std::shared_ptr<const Compilation> last = pipeline_.install(std::move(*done));
        const bool is_new_text = made.program && last && last->watched_files != made.watched_files;
        if (is_new_text && last->request.kernel == made.request.kernel &&
            !made.request.kernel.edited_text)
            log_.note("kernel", fmt::format("reloaded {} in {:.2f} s",
                                            kernel_file_name(made.request.kernel), made.seconds));
        wants_redo_ = wants_redo_ || is_new_text;
    }
    if (compiler_.busy()) return;
    if (Clock::now() >= next_file_check_) {
        next_file_check_ = Clock::now() + file_check_interval / 2;
        pipeline_.recompile(files_changed_since);
    }
    const std::optional<CompileRequest> wanted = pipeline_.wanted_compile();
    if (!wanted) return;
    compiler_.start(*wanted);
    changed_ = true;
}

int Engine::Worker::steps_due() const {
    if (steps_asked_ > 0)
        return awaits_kernel()
                   ? 0
                   : static_cast<int>(std::min<u64>(steps_asked_, limits::steps_per_frame));
    const bool window_is_ready =
        frames_shown_ == state_.frames || Clock::now() - last_frame_ > longest_wait_for_window;
    return state_.running && pipeline_.can_step() && window_is_ready
               ? pipeline_.settings().steps_per_frame
               : 0;
}

void Engine::Worker::checkpoint_if_due() {
    // Only a GPU fault takes the textures with it.
    RecoveryMemory* const recovery = RecoveryMemory::inherited();
    u64 revisions = 0;
    for (const auto& entry : pipeline_.textures()) revisions += entry.second.revision;
    const Clock::time_point start = Clock::now();
    if (recovery == nullptr || pipeline_.transport() == Transport::host ||
        start < next_checkpoint_ || revisions == checkpointed_revisions_)
        return;
    store_checkpoint(*recovery, pipeline_.checkpoint());
    checkpointed_revisions_ = revisions;
    next_checkpoint_ =
        start + std::max<Clock::duration>(shortest_checkpoint_interval,
                                          (Clock::now() - start) * checkpoint_time_share);
}

void Engine::Worker::make_frame() {
    int steps = steps_due();
    steps_asked_ -= std::min<u64>(steps_asked_, steps);
    changed_ = true;
    if (!pipeline_.can_step()) steps = 0;
    const bool redo = wants_redo_ && !awaits_kernel() && steps == 0 && !state_.running &&
                      pipeline_.can_step() && pipeline_.shows_last_step();
    if (!awaits_kernel()) wants_redo_ = false;

    // Until the frame has ended well, a failure leaves the engine paused.
    const bool was_running = std::exchange(state_.running, false);
    const u64 steps_left = std::exchange(steps_asked_, 0);
    bool ended_well = true;
    if (pipeline_.transport() != Transport::host && pipeline_.device().counters().registrations > 0)
        take_textures();
    {
        const Device::Access access(pipeline_.device());
        if (steps > 0 || redo) checkpoint_if_due();
        if (redo) ended_well = pipeline_.redo();
        ended_well = trail_.step(pipeline_, steps, mouse_, request_) && ended_well;
        if (ended_well && !was_running && steps_left == 0 && (steps > 0 || redo))
            log_difference_from_reference(pipeline_);
        inspector_.inspect(pipeline_, request_);
    }
    take_textures();
    engine_.presented_ = {};
    presenter_.present(pipeline_, inspector_.inspection());
    engine_.presented_ = presenter_.presented();

    bool pause = !ended_well;
    if (steps > 0) {
        ++state_.frames;
        state_.step_bytes = 0;
        for (std::size_t i = 0; const Pass& pass : pipeline_.settings().passes) {
            const Plan& plan = pipeline_.passes()[i++].plan;
            if (pass.enabled)
                state_.step_bytes +=
                    pass.repeat * static_cast<double>(plan.input.bytes() + plan.output.bytes());
        }
        // Not in the first frame, which the user is waiting for.
        if (state_.frames > 1) state_.copy_rate = pipeline_.device().copy_rate();
        last_frame_ = Clock::now();
        const std::vector<Finding> findings = pipeline_.findings();
        const bool has_check_error =
            std::any_of(findings.begin(), findings.end(), [](const Finding& finding) {
                return finding.severity == Severity::error && !stops_kernel(finding.rule);
            });
        pause = pause || (has_check_error && !had_error_ && pipeline_.settings().pause_on_error);
        had_error_ = has_check_error;
    }
    state_.running = was_running && !pause;
    steps_asked_ = pause ? 0 : steps_left;
}

void Engine::Worker::publish() {
    auto snapshot = std::make_shared<Snapshot>(state_);
    snapshot->idle = true;
    if (pipeline_.is_configured()) {
        snapshot->ready = true;
        snapshot->settings = pipeline_.settings();
        snapshot->devices = cuda_devices();
        snapshot->awaits_consent = pipeline_.awaits_consent();
        snapshot->judged_launches = pipeline_.judged_launches();
        snapshot->device = pipeline_.device().info();
        snapshot->transport = pipeline_.transport();
        snapshot->compiling = awaits_kernel();
        snapshot->can_step = state_.can_step = pipeline_.can_step();
        snapshot->idle =
            !state_.running && !snapshot->compiling && steps_asked_ == 0 && commands_.empty();
        snapshot->progress = pipeline_.progress();
        snapshot->passes = pipeline_.passes();
        snapshot->plan = pipeline_.plan();
        snapshot->program = pipeline_.program();
        snapshot->compilation = pipeline_.compilation();
        for (const auto& [key, held] : pipeline_.textures())
            snapshot->textures.push_back({key, held.label, held.shape()});
        snapshot->findings = pipeline_.findings();
        snapshot->inspection = inspector_.inspection();
        snapshot->inspection.trail = trail_.points();
        for (SideInspection& shown : snapshot->inspection.sides)
            shown.holds_non_finite = tell_of_non_finite(snapshot->findings, shown.texture);
        snapshot->kernel_seconds = pipeline_.kernel_seconds();
        snapshot->interop = pipeline_.interop_frame();
        snapshot->counters = pipeline_.device().counters();
    }
    {
        const std::lock_guard lock(engine_.mutex_);
        engine_.snapshot_ = std::move(snapshot);
    }
    if (textures_lock_) textures_lock_.unlock();
    changed_ = false;
    on_news_();
}

}  // namespace texscope
