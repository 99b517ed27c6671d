// How a Pipeline takes new settings and new kernels.
#include "device/devices.h"
#include "pipeline/pipeline.h"
#include "pipeline/plan/plan_setup.h"
#include "pipeline/rebuild.h"
#include "pipeline/workspace/consent.h"

namespace texscope {
namespace {

/// For each pass, the one that it was before: passes are edited, moved, added and removed.
std::vector<std::optional<std::size_t>> earlier_passes(const std::vector<Pass>& before,
                                                       const std::vector<Pass>& after) {
    std::vector<std::optional<std::size_t>> earlier(after.size());
    const auto pair_up = [&](const auto& belong_together) {
        for (std::size_t now = 0; now < after.size(); ++now) {
            for (std::size_t then = 0; then < before.size() && !earlier[now]; ++then) {
                if (std::ranges::count(earlier, std::optional(then)) == 0 &&
                    belong_together(then, now))
                    earlier[now] = then;
            }
        }
    };
    pair_up([&](std::size_t then, std::size_t now) { return before[then] == after[now]; });
    pair_up([&](std::size_t then, std::size_t now) { return then == now; });
    return earlier;
}

bool differ_only_in_selection(Settings before, const Settings& after) {
    before.selected_pass = after.selected_pass;
    before.stops_after_selected = after.stops_after_selected;
    return before == after;
}

}  // namespace

void Pipeline::configure(const Settings& settings) {
    if (device_ && settings != settings_ && differ_only_in_selection(settings_, settings)) {
        settings_ = settings;
        return;
    }
    rebuild(settings, {});
}

Pipeline::Sources Pipeline::sources_for(const Settings& settings) const {
    Sources sources;
    const auto take = [&](const std::string& key, InputSource choice, const KindChoice& kind) {
        choice.prefers_slices =
            !find_pattern(choice.name) && (kind.depth > 1 || kind.geometry == Geometry::volume ||
                                           kind.geometry == Geometry::planes);
        const bool is_missing = settings.missing_files.contains(choice.name);
        const auto old = sources_.find(key);
        const bool is_same = old != sources_.end() && old->second->choice() == choice &&
                             old->second->is_missing() == is_missing;
        sources[key] = is_same ? old->second : std::make_shared<Source>(choice, is_missing, log_);
    };
    take(input_key, settings.input, settings.kind);
    if (!settings.output_start.empty())
        take(output_key, {settings.output_start}, settings.output_kind);
    for (const NamedResource& resource : settings.resources)
        take(resource.name, resource.input, resource.kind);
    return sources;
}

void Pipeline::rebuild(const Settings& settings,
                       const std::map<std::size_t, std::shared_ptr<const Program>>& compiled) {
    const Sources sources = sources_for(settings);
    const bool new_source = sources_.empty() || sources.at(input_key) != sources_.at(input_key);
    const bool same_device =
        device_ && (settings.device == settings_.device || settings.device == device_->info().id) &&
        settings.transport == settings_.transport;
    const std::shared_ptr<Device> device =
        same_device ? device_
                    : open_device(settings.device, settings.transport, gl_ ? &*gl_ : nullptr, log_);
    Shapes files;
    for (const auto& [key, source] : sources) {
        if (const std::optional<Shape> shape = source->file_shape()) files[key] = *shape;
    }

    const std::size_t count = settings.passes.size();
    const std::vector<std::optional<std::size_t>> earlier =
        earlier_passes(settings_.passes, settings.passes);
    std::vector<PassStatus> passes(count);
    std::vector<PassRun> runs(count);
    std::vector<const Signature*> signatures(count);
    for (std::size_t i = 0; i < count; ++i) {
        if (earlier[i]) passes[i] = passes_[*earlier[i]];
        std::shared_ptr<const Program>& program = passes[i].program;
        if (compiled.contains(i)) program = compiled.at(i);
        if (program && program->request.kernel.source != settings.passes[i].kernel.source)
            program.reset();
        signatures[i] = program ? &program->signature : nullptr;
    }
    const Plans tentative = make_plans(settings, files, signatures);
    for (std::size_t i = 0; i < count; ++i) {
        CompileRequest request =
            runs[i].request = {settings.passes[i].kernel, device->info().target, settings.checks,
                               tentative.format_defines[i]};
        std::shared_ptr<const Program>& program = passes[i].program;
        // While the kernel compiles for another device, its old signature still chooses the
        // formats.
        if (program) request.target = program->request.target;
        if (program && !program->can_run_for(request)) program.reset(), signatures[i] = nullptr;
    }
    Plans plans = make_plans(settings, files, signatures);
    HeldTextures textures = build_textures(
        {*device, settings, plans, signatures, sources, sources_, log_, textures_, same_device,
         progress_.input_is_source, progress_.input_is_source && progress_.step == 0, new_source});
    for (std::size_t i = 0; i < count; ++i) {
        PassStatus& pass = passes[i];
        if (pass.program)
            runs[i].setup = make_setup(settings, settings.passes[i], pass.program->signature,
                                       textures, plans.passes[i]);
        pass.plan = std::move(plans.passes[i]);
        const bool is_known = earlier[i] && pass.program == passes_[*earlier[i]].program;
        pass.awaits_consent =
            pass.program && (is_known ? pass.awaits_consent : needs_consent(*pass.program));
    }
    if (!same_device && runs_[0].launcher) state_to_restore_ = kernel_state();

    // Nothing throws from here on. The old device's objects are destroyed before the device.
    if (settings.passes[0].kernel != settings_.passes[0].kernel) state_to_restore_.reset();
    for (std::size_t i = 0; i < count; ++i) {
        if (!earlier[i]) continue;
        runs[i].is_outdated = runs_[*earlier[i]].is_outdated;
        if (same_device && passes[i].program == passes_[*earlier[i]].program)
            runs[i].launcher = std::move(runs_[*earlier[i]].launcher);
    }
    const std::vector<std::string> pending = progress_.swap_pending
                                                 ? settings_.passes[progress_.last_launched].swap
                                                 : std::vector<std::string>();
    const bool keeps_place =
        count == passes_.size() &&
        (pending.empty() || settings.passes[progress_.last_launched].swap == pending);
    runs_ = std::move(runs);
    passes_ = std::move(passes);
    if (!step_start_.suits(textures) || !same_device) step_start_ = {};
    textures_ = std::move(textures);
    device_ = device;
    sources_ = sources;
    settings_ = settings;
    if (!keeps_place) {
        exchange_if_alike(textures_, pending);
        progress_.next_pass = progress_.last_launched = 0;
        progress_.swap_pending = false;
    }
    if (new_source) progress_ = {}, shared_state_.clear();
    shows_last_step_ = shows_last_step_ && !new_source;
}

bool Pipeline::wants_compile(std::size_t pass) const {
    const PassStatus& status = passes_[pass];
    const CompileRequest& wanted = runs_[pass].request;
    // A disabled pass is compiled only for its parameters to be edited.
    if (!settings_.passes[pass].enabled && pass != settings_.selected_pass) return false;
    if (!status.compilation || runs_[pass].is_outdated) return true;
    CompileRequest last = status.compilation->request;
    const std::shared_ptr<const Program>& built = status.compilation->program;
    if (built && !built->signature.usage.follows_format)
        last.format_defines = wanted.format_defines;
    return last != wanted || (built && built != status.program);
}

std::optional<CompileRequest> Pipeline::wanted_compile() const {
    // The selected pass comes first, as its errors are the ones that the user waits for.
    for (std::size_t i = 0; i < passes_.size(); ++i) {
        const std::size_t pass = (settings_.selected_pass + i) % passes_.size();
        if (wants_compile(pass)) return runs_[pass].request;
    }
    return std::nullopt;
}

bool Pipeline::has_kernel(const KernelChoice& kernel) const {
    return std::ranges::count(settings_.passes, kernel, &Pass::kernel) > 0;
}

void Pipeline::recompile(const std::function<bool(const Compilation&)>& is_outdated) {
    for (std::size_t i = 0; i < passes_.size(); ++i) {
        const std::shared_ptr<const Compilation>& last = passes_[i].compilation;
        if (last && (!is_outdated || is_outdated(*last))) runs_[i].is_outdated = true;
    }
}

std::shared_ptr<const Compilation> Pipeline::install(Compilation compilation) {
    const auto installed = std::make_shared<Compilation>(std::move(compilation));
    std::shared_ptr<const Compilation> replaced;
    std::map<std::size_t, std::shared_ptr<const Program>> compiled;
    for (std::size_t i = 0; i < passes_.size(); ++i) {
        if (passes_.size() > 1 && runs_[i].request != installed->request) continue;
        replaced = std::exchange(passes_[i].compilation, installed);
        runs_[i].is_outdated = false;
        compiled[i] = installed->program;
    }
    try {
        if (installed->program) rebuild(settings_, compiled);
    } catch (const Error& error) {
        installed->findings.emplace_back(Rule::launch_invalid, error.what(),
                                         "change the kernel's bindings or the textures' size",
                                         installed->program->signature.where);
        installed->program.reset();
        throw;
    }
    return replaced;
}

void Pipeline::compile_if_wanted() {
    while (const std::optional<CompileRequest> request = wanted_compile())
        install(compile_kernel(*request));
}

}  // namespace texscope
