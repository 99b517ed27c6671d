#include "pipeline/pipeline.h"

#include <fmt/format.h>

#include <utility>

#include "check/finding_list.h"

namespace texscope {

Pipeline::Pipeline(Log& log, std::optional<GlFacts> gl) : log_(log), gl_(std::move(gl)) {}

void Pipeline::drop_launchers() {
    for (PassRun& run : runs_) {
        run.launcher.reset();
        run.is_prepared = false;
    }
}

Launcher* Pipeline::last_launcher() const {
    const std::size_t last = progress_.last_launched;
    return shows_last_step_ && last < runs_.size() && runs_[last].is_prepared
               ? runs_[last].launcher.get()
               : nullptr;
}

u32 Pipeline::judged_launches() const {
    const PassRun& run = runs_[settings_.selected_pass];
    return run.is_prepared ? run.launcher->launches() : 0;
}

double Pipeline::kernel_seconds() const {
    double seconds = 0;
    for (std::size_t i = 0; i < passes_.size(); ++i)
        seconds += settings_.passes[i].enabled
                       ? passes_[i].kernel_seconds * settings_.passes[i].repeat
                       : 0;
    return seconds;
}

void Pipeline::reset() {
    std::map<std::string, Image> loaded;
    for (const auto& [key, source] : sources_)
        loaded[key] = source->image(texture(key).shape(), log_);
    progress_.swap_pending = false;
    if (textures_.at(input_key).label != "A" &&
        texture(input_key).shape() == texture(output_key).shape())
        swap();
    textures_.erase(cpu_result_key);
    step_start_ = {};
    const Device::Access access(*device_);
    for (auto& [key, held] : textures_) {
        if (!held.file.empty()) continue;
        held.texture->upload(loaded.contains(key) ? loaded[key] : Image(held.shape()));
        held.contents = loaded.contains(key) ? sources_.at(key)->contents() : Contents();
        held.touch();
    }
    progress_ = {};
    state_to_restore_.reset();
    shared_state_.clear();
    shows_last_step_ = false;
    drop_launchers();
    for (PassRun& run : runs_) run.findings.clear();
    for (PassStatus& pass : passes_) pass.thumbnail.reset();
    added_findings_.clear();
}

Checkpoint Pipeline::checkpoint() {
    const Device::Access access(*device_);
    Checkpoint checkpoint{progress_, {}, kernel_state()};
    for (const auto& [key, held] : textures_) {
        if (held.file.empty() || held.contents.kind != Contents::Kind::loaded)
            checkpoint.textures[key] = {held.label, held.contents, held.texture->download()};
    }
    return checkpoint;
}

void Pipeline::restore(const Checkpoint& checkpoint) {
    if (const auto kept = checkpoint.textures.find(cpu_result_key);
        kept != checkpoint.textures.end())
        hold(cpu_result_key, kept->second.label, kept->second.texels);
    const Device::Access access(*device_);
    progress_ = checkpoint.progress;
    // The passes may have been edited since.
    if (std::max(progress_.next_pass, progress_.last_launched) >= passes_.size())
        progress_.next_pass = progress_.last_launched = 0, progress_.swap_pending = false;
    shows_last_step_ = false;
    for (auto& [key, held] : textures_) {
        const auto saved = checkpoint.textures.find(key);
        if (saved == checkpoint.textures.end()) continue;
        held.texture->upload(reshape(saved->second.texels, held.shape()));
        held.label = saved->second.label;
        held.contents = saved->second.contents;
        held.touch();
    }
    drop_launchers();
    step_start_ = {};
    state_to_restore_ = shared_state_ = checkpoint.state;
}

void Pipeline::hold(const std::string& key, const std::string& label, const Image& image) {
    textures_[key] = make_held_texture(*device_, image.shape(), image, label);
    textures_[key].contents = {Contents::Kind::computed,
                               program() ? program()->signature.entry : "", progress_.step};
}

void Pipeline::add_finding(Finding finding) { added_findings_.push_back(std::move(finding)); }

void Pipeline::watch(const std::optional<Watch>& texel) { watch_ = texel; }

std::optional<TexelHistory> Pipeline::history(const std::string& key, Point texel) {
    if (!shows_last_step_ || !can_step())
        return TexelHistory{texel, "run a step to see which thread writes this texel"};
    if (!texture(key).shape().stacked().contains(texel))
        return TexelHistory{texel, "this texel is outside the texture"};
    Launcher* const launcher = last_launcher();
    if (launcher == nullptr) return TexelHistory{texel, "the settings have changed; run a step"};
    if (settings_.has_pass_list() && !launcher->may_write(key))
        return TexelHistory{
            texel, "the last pass does not write this texture; stop after the one that does"};
    const Device::Access access(*device_);
    try {
        return launcher->history(key, texel);
    } catch (const KernelFault& fault) {
        record_fault(fault);
        return TexelHistory{texel, "the kernel faulted when it was run again"};
    }
}

Image Pipeline::read_marks(const std::string& key, const Region& region) {
    Launcher* const launcher = last_launcher();
    if (launcher == nullptr) return {};
    const bool marked =
        std::ranges::any_of(runs_[progress_.last_launched].findings, [&](const Finding& finding) {
            return finding.texture == key && !settings_.allowed.contains(finding.rule) &&
                   (finding.rule == Rule::texels_unwritten ||
                    finding.rule == Rule::write_conflict ||
                    finding.rule == Rule::read_write_hazard);
        });
    return marked ? launcher->read_marks(key, region) : Image();
}

std::vector<Finding> Pipeline::findings() const {
    FindingList all;
    all.add(added_findings_);
    // Passes that share a file have the same to say about it.
    std::set<std::string> said;
    for (std::size_t index = 0; index < passes_.size(); ++index) {
        const Pass& pass = settings_.passes[index];
        const PassStatus& status = passes_[index];
        const std::vector<Finding>& launched = runs_[index].findings;
        if (!pass.enabled) continue;
        const auto add = [&](Finding finding, bool is_of_file) {
            if (passes_.size() > 1 && is_of_file && !said.insert(to_string(finding)).second) return;
            if (passes_.size() > 1) finding.pass = static_cast<u32>(index);
            if (passes_.size() > 1 && !is_of_file)
                finding.message = fmt::format("in {}, {}", pass.title(), finding.message);
            all.add(std::move(finding));
        };
        if (status.compilation && status.compilation->request.kernel.source == pass.kernel.source) {
            for (const Finding& finding : status.compilation->findings) add(finding, true);
        }
        if (status.awaits_consent)
            add({Rule::launch_invalid,
                 "the kernel came in a workspace or a capture, and waits for your yes, as the CPU "
                 "device has no sandbox on this machine",
                 "in the window, F5 asks again; on the command line, add --trust",
                 status.program->signature.where},
                false);
        for (const Finding& planned : status.plan.findings) {
            // The launcher's finding about an unset parameter is more specific, and replaces the
            // plan's.
            const bool is_outdone =
                planned.rule == Rule::parameter_unset &&
                std::ranges::any_of(launched, [&](const Finding& finding) {
                    return finding.rule == planned.rule && finding.parameter == planned.parameter;
                });
            if (!is_outdone) add(planned, planned.where.file.empty());
        }
        for (const Finding& finding : launched) add(finding, false);
    }
    return std::move(all).ranked(settings_.allowed);
}

InteropFrame Pipeline::interop_frame() const {
    if (transport() != Transport::interop) return {};
    InteropFrame frame = device_->interop_frame();
    for (const std::string& key : {input_key, output_key}) {
        InteropTexture handles = texture(key).interop_handles();
        handles.label = textures_.at(key).label;
        handles.role = key;
        frame.textures.insert(handles.label == "A" ? frame.textures.begin() : frame.textures.end(),
                              handles);
    }
    return frame;
}

Transport Pipeline::transport() const {
    if (device_->info().target.is_cpu()) return Transport::host;
    return texture(input_key).gl_name() != 0 && texture(output_key).gl_name() != 0
               ? Transport::interop
               : Transport::staged;
}

}  // namespace texscope
