// Takes one launch out of a Pipeline's last step, and leaves the textures as that step did.
#include <fmt/format.h>

#include "pipeline/pipeline.h"

namespace texscope {

LaunchCopy Pipeline::copy_only_launch(const Moment& moment) {
    Launcher& launcher = *runs_[0].launcher;
    KernelState state = kernel_state();
    StepStart now;
    std::set<std::string> written;
    for (const auto& entry : textures_) {
        if (launcher.may_write(entry.first)) written.insert(entry.first);
    }
    now.save(*device_, textures_, written, state);
    if (shows_last_step_) step_start_.rewind(textures_, state);
    start_in_place(0);
    LaunchCopy copy = launcher.copy_start(moment, state);
    now.rewind(textures_, state);
    if (shows_last_step_) launcher.copy_results(copy);
    return copy;
}

std::vector<std::size_t> Pipeline::launches_of_step() const {
    std::vector<std::size_t> launches;
    for (std::size_t pass = 0;
         pass < (progress_.next_pass > 0 ? progress_.next_pass : passes_.size()); ++pass)
        launches.insert(launches.end(),
                        settings_.passes[pass].enabled ? settings_.passes[pass].repeat : 0, pass);
    return launches;
}

std::optional<std::size_t> Pipeline::last_writer(const std::vector<std::size_t>& launches,
                                                 const Texture* texture) const {
    std::optional<std::size_t> found;
    HeldTextures swapped = textures_;
    for (std::size_t i = 0; i < launches.size(); ++i) {
        for (const auto& [key, held] : swapped) {
            if (held.texture.get() == texture && runs_[launches[i]].launcher->may_write(key))
                found = i;
        }
        exchange_if_alike(swapped, settings_.passes[launches[i]].swap);
    }
    return found;
}

LaunchCopy Pipeline::copy_launch(const std::string& key, std::optional<std::size_t> pass) {
    if (!can_step()) throw UsageError("there is no kernel to debug: see the findings");
    prepare_launchers();
    const Device::Access access(*device_);
    const bool has_run = shows_last_step_;
    const Moment moment{progress_.step - (has_run ? 1 : 0), last_mouse_};
    const Texture* const wanted = textures_.at(key).texture.get();
    std::optional<LaunchCopy> copy;
    std::string name = texture_name(key);
    if (!settings_.has_pass_list()) {
        copy = copy_only_launch(moment);
    } else {
        progress_.swap_pending = progress_.swap_pending && !has_run;
        make_pending_swap();
        has_run ? step_start_.rewind(textures_, shared_state_) : save_step_start();
        const std::vector<std::size_t> launches = launches_of_step();
        const std::size_t chosen = pass ? std::ranges::find(launches, *pass) - launches.begin()
                                        : last_writer(launches, wanted).value_or(launches.size());
        // A launch that has faulted is not made again.
        for (std::size_t i = 0; i < launches.size() && (has_run || !copy); ++i) {
            Launcher& launcher = *runs_[launches[i]].launcher;
            if (i == chosen) {
                make_pending_swap();
                start_in_place(launches[i]);
                launcher.load_shared_state(shared_state_,
                                           settings_.passes[launches[i]].kernel.source + " ");
                copy = launcher.copy_start(moment, launcher.changed_state());
                for (const auto& [its_key, held] : textures_)
                    name = held.texture.get() == wanted ? texture_name(its_key) : name;
                if (pass) name = texture_name(passes_[*pass].plan.writes);
            }
            if (has_run || i < chosen) launch(launches[i], moment);
            if (has_run && i == chosen) launcher.copy_results(*copy);
        }
        device_->wait();
        if (!has_run) progress_.swap_pending = false, step_start_.rewind(textures_, shared_state_);
    }
    if (!copy) throw UsageError(fmt::format("no launch of the last step writes {}", name));
    for (std::size_t i = 0; i < copy->storages.size(); ++i) {
        if (copy->storages[i].name == name) copy->target = i;
    }
    return std::move(*copy);
}

}  // namespace texscope
