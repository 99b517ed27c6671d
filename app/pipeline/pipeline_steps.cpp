// How a Pipeline runs its passes.
#include <fmt/format.h>

#include <utility>

#include "core/image/convert.h"
#include "device/printf_text.h"
#include "pipeline/pipeline.h"

namespace texscope {
namespace {

/// Of the middle slice.
Image thumbnail_of(Texture& texture) {
    constexpr int side = 96;
    const Shape& shape = texture.shape();
    return texture.download({{0, shape.depth / 2 * shape.size.height},
                             shape.size,
                             divide_up(std::max(shape.size.width, shape.size.height), side)});
}

}  // namespace

bool Pipeline::can_step() const {
    for (std::size_t i = 0; i < passes_.size(); ++i) {
        const PassStatus& pass = passes_[i];
        if (!settings_.passes[i].enabled) continue;
        if (!pass.program || pass.awaits_consent ||
            pass.program->request.target != device_->info().target || has_error(pass.plan.findings))
            return false;
    }
    return true;
}

void Pipeline::prepare_launchers() {
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        PassRun& run = runs_[i];
        if (!settings_.passes[i].enabled) continue;
        if (!run.launcher) {
            run.launcher = std::make_unique<Launcher>(*device_, passes_[i].program);
            saved_state_ = state_to_restore_.value_or(KernelState());
        }
        if (!run.is_prepared)
            run.launcher->prepare(run.setup, passes_[i].plan, textures_, settings_.timeout_seconds);
        run.is_prepared = true;
        run.launcher->watch(i == settings_.last_pass() ? watch_ : std::nullopt);
    }
}

bool Pipeline::step(int count, const Mouse& mouse, const std::function<void()>& after_each) {
    return run_steps(count, mouse, false, after_each);
}

bool Pipeline::redo() { return run_steps(1, last_mouse_, true, {}); }

void Pipeline::start_in_place(std::size_t pass) {
    const Plan& plan = passes_[pass].plan;
    if (plan.works_in_place() && plan.reads != plan.writes)
        texture(plan.writes).upload(reshape(texture(plan.reads).download(), plan.output));
}

void Pipeline::launch(std::size_t pass, const Moment& moment) {
    const Pass& chosen = settings_.passes[pass];
    Launcher& launcher = *runs_[pass].launcher;
    make_pending_swap();
    progress_.last_launched = pass;
    start_in_place(pass);
    for (auto& [key, held] : textures_) {
        if (!launcher.may_write(key)) continue;
        held.touch();
        held.contents = {Contents::Kind::computed,
                         chosen.name.empty() ? passes_[pass].program->signature.entry : chosen.name,
                         moment.step + 1};
    }
    progress_.input_is_source = progress_.input_is_source && !launcher.may_write(input_key);
    const std::string file = chosen.kernel.source + " ";
    if (settings_.has_pass_list()) launcher.load_shared_state(shared_state_, file);
    launcher.launch(moment);
    for (const auto& [key, held] : textures_) {
        // A kernel reaches only level 0, so the others follow it as after glGenerateMipmap.
        if (held.shape().levels == 1 || !launcher.may_write(key)) continue;
        log_printed(launcher.wait(), log_);
        Image image = held.texture->download();
        fill_levels(image, 1);
        held.texture->upload(image);
    }
    if (settings_.has_pass_list()) launcher.store_shared_state(shared_state_, file);
    progress_.swap_pending = !chosen.swap.empty();
}

void Pipeline::run_passes(std::size_t first, std::size_t end, const Moment& moment, bool is_shown) {
    for (std::size_t pass = first; pass < end; ++pass) {
        if (!settings_.passes[pass].enabled) continue;
        for (int round = 0; round < settings_.passes[pass].repeat; ++round) launch(pass, moment);
        if (!is_shown) continue;
        runs_[pass].findings = runs_[pass].launcher->collect(log_);
        passes_[pass].kernel_seconds = runs_[pass].launcher->kernel_seconds();
        if (settings_.has_pass_list())
            passes_[pass].thumbnail =
                std::make_shared<Image>(thumbnail_of(texture(passes_[pass].plan.writes)));
    }
}

void Pipeline::save_step_start() {
    constexpr u64 most_state_bytes = 1 << 20;
    // One kernel is never rewound, so only the debugger needs its start.
    const bool is_list = settings_.has_pass_list();
    std::set<std::string> keys;
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
        if (!settings_.passes[pass].enabled ||
            !(is_list || runs_[pass].launcher->reads_what_it_writes()))
            continue;
        keys.insert(settings_.passes[pass].swap.begin(), settings_.passes[pass].swap.end());
        for (const auto& entry : textures_) {
            if (runs_[pass].launcher->may_write(entry.first)) keys.insert(entry.first);
        }
    }
    const bool has_own_state = !is_list && runs_[0].launcher->state_bytes() <= most_state_bytes;
    step_start_.save(*device_, textures_, keys,
                     has_own_state ? runs_[0].launcher->changed_state() : shared_state_);
}

bool Pipeline::run_steps(int count, const Mouse& mouse, bool again,
                         const std::function<void()>& after_each) {
    prepare_launchers();
    const bool is_list = settings_.has_pass_list();
    const std::size_t end =
        settings_.stops_after_selected ? settings_.selected_pass + 1 : passes_.size();
    const Device::Access access(*device_);
    try {
        if (const auto state = std::exchange(state_to_restore_, std::nullopt); state && !is_list)
            runs_[0].launcher->restore_state(*state);
        if (again && is_list) {
            progress_.swap_pending = false;
            step_start_.rewind(textures_, shared_state_);
        }
        // The first step is the one that was meant to find these texels there.
        if (again && !is_list && progress_.step == 1 && sources_.contains(output_key))
            texture(output_key)
                .upload(sources_.at(output_key)->image(texture(output_key).shape(), log_));
        for (int i = 0; i < count; ++i) {
            const bool is_shown = i == count - 1;
            // Otherwise the first pass would be given the time of the frame's first launch.
            if (is_shown && is_list) log_printed(device_->wait(), log_);
            if (!again && progress_.next_pass > 0)
                run_passes(std::exchange(progress_.next_pass, 0), passes_.size(),
                           {progress_.step - 1, last_mouse_}, is_shown);
            make_pending_swap();
            if (!again && settings_.swap_each_step && progress_.result_pending &&
                texture(input_key).shape() == texture(output_key).shape())
                swap();
            if (is_shown) save_step_start();
            run_passes(0, end, {again ? progress_.step - 1 : progress_.step, mouse}, is_shown);
            last_mouse_ = mouse;
            progress_.step += again ? 0 : 1;
            progress_.next_pass = end % passes_.size();
            progress_.result_pending = true;
            if (after_each) after_each();
        }
        save_state_if_due();
    } catch (const KernelFault& fault) {
        record_fault(fault);
        return false;
    }
    added_findings_.clear();
    shows_last_step_ = true;
    return true;
}

KernelState Pipeline::kernel_state() {
    if (settings_.has_pass_list()) return shared_state_;
    if (state_to_restore_ || !runs_[0].launcher) return state_to_restore_.value_or(KernelState());
    const Device::Access access(*device_);
    return runs_[0].launcher->changed_state();
}

void Pipeline::save_state_if_due() {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds unnoticed(5);
    constexpr int time_share = 100;  // at most one part in this many
    const Clock::time_point start = Clock::now();
    if (!device_->info().target.is_cpu() || settings_.has_pass_list() || start < next_state_save_)
        return;
    saved_state_ = runs_[0].launcher->changed_state();
    const Clock::duration took = Clock::now() - start;
    if (took > unnoticed) next_state_save_ = start + took * time_share;
}

void Pipeline::record_fault(const KernelFault& fault) {
    const std::size_t pass = progress_.last_launched;
    if (fault.kind != KernelFault::Kind::refused) {
        drop_launchers();
        state_to_restore_ = saved_state_;
    }
    // The output is half written, so the input stays the input.
    progress_.result_pending = progress_.swap_pending = false;
    progress_.next_pass = 0;
    shows_last_step_ = false;
    runs_[pass].is_prepared = false;
    added_findings_ = {
        fault_finding(fault, passes_[pass].program->crash_place(), settings_.timeout_seconds)};
    if (passes_.size() > 1) added_findings_[0].pass = static_cast<u32>(pass);
}

void Pipeline::make_pending_swap() {
    if (!std::exchange(progress_.swap_pending, false)) return;
    const std::vector<std::string>& names = settings_.passes[progress_.last_launched].swap;
    exchange_if_alike(textures_, names);
    progress_.input_is_source =
        progress_.input_is_source && std::ranges::count(names, input_key) == 0;
}

void Pipeline::swap(const std::string& first, const std::string& second) {
    if (!exchange_if_alike(textures_, {first, second}))
        throw UsageError(
            "the textures cannot swap roles: their size, format, kind or levels differ");
    const bool is_pair = std::set{first, second} == std::set{input_key, output_key};
    progress_.result_pending = progress_.result_pending && !is_pair;
    progress_.input_is_source =
        progress_.input_is_source && first != input_key && second != input_key;
    shows_last_step_ = false;
}

}  // namespace texscope
