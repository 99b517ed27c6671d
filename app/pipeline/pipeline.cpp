#include "pipeline/pipeline.h"

#include <utility>

#include "check/finding_list.h"
#include "device/devices.h"
#include "pipeline/plan/plan_setup.h"
#include "pipeline/rebuild.h"
#include "pipeline/workspace/consent.h"

namespace texscope {
namespace {

CompileRequest request_for(const Settings& settings, const Source& source, const Device& device) {
    return {settings.kernel, device.info().target, settings.checks,
            format_defines(make_plan(settings, source.file_shape(), nullptr))};
}

}  // namespace

Pipeline::Pipeline(Log& log, std::optional<GlFacts> gl) : log_(log), gl_(std::move(gl)) {}

void Pipeline::configure(const Settings& settings) { rebuild(settings, program_); }

void Pipeline::rebuild(const Settings& settings, std::shared_ptr<const Program> program) {
    const bool is_missing = settings.missing_files.contains(settings.input.name);
    const bool new_source =
        !source_ || source_->choice() != settings.input || source_->is_missing() != is_missing;
    const std::shared_ptr<const Source> source =
        new_source ? std::make_shared<Source>(settings.input, is_missing, log_) : source_;
    const bool same_device =
        device_ && (settings.device == settings_.device || settings.device == device_->info().id) &&
        settings.transport == settings_.transport;
    const std::shared_ptr<Device> device =
        same_device ? device_
                    : open_device(settings.device, settings.transport, gl_ ? &*gl_ : nullptr, log_);

    // While the kernel compiles for another device, its old signature still chooses the formats.
    CompileRequest request = request_for(settings, *source, *device);
    if (program) request.target = program->request.target;
    if (program && !program->can_run_for(request)) program.reset();
    const Signature* signature = program ? &program->signature : nullptr;
    Plan plan = make_plan(settings, source->file_shape(), signature);
    HeldTextures textures = build_textures(
        {*device, settings, plan, signature, *source, log_, textures_, same_device,
         progress_.input_is_source, progress_.input_is_source && progress_.step == 0, new_source});

    Setup setup = signature != nullptr ? make_setup(settings, *signature, textures, plan) : Setup();
    const bool awaits_consent =
        program && (program == program_ ? awaits_consent_ : needs_consent(*program));
    if (!same_device && launcher_) state_to_restore_ = kernel_state();

    // Nothing throws from here on. The old device's objects are destroyed before the device.
    if (settings.kernel != settings_.kernel) state_to_restore_.reset();
    if (!same_device || program != program_) launcher_.reset();
    setup_ = std::move(setup);
    awaits_consent_ = awaits_consent;
    launcher_is_prepared_ = false;
    launch_findings_.clear();
    textures_ = std::move(textures);
    device_ = device;
    source_ = source;
    settings_ = settings;
    program_ = std::move(program);
    plan_ = std::move(plan);
    if (new_source) progress_ = {};
    shows_last_step_ = shows_last_step_ && !new_source;
}

CompileRequest Pipeline::compile_request() const {
    return request_for(settings_, *source_, *device_);
}

std::optional<CompileRequest> Pipeline::wanted_compile() const {
    CompileRequest wanted = compile_request();
    if (!compilation_) return wanted;
    CompileRequest last = compilation_->request;
    const std::shared_ptr<const Program>& built = compilation_->program;
    if (built && !built->signature.usage.follows_format)
        last.format_defines = wanted.format_defines;
    return last == wanted && (!built || built == program_) ? std::nullopt : std::optional(wanted);
}

void Pipeline::install(Compilation compilation) {
    const auto installed = std::make_shared<Compilation>(std::move(compilation));
    compilation_ = installed;
    try {
        if (installed->program) rebuild(settings_, installed->program);
    } catch (const Error& error) {
        installed->findings.emplace_back(Rule::launch_invalid, error.what(),
                                         "change the kernel's bindings or the textures' size",
                                         installed->program->signature.where);
        installed->program.reset();
        throw;
    }
}

void Pipeline::compile_if_wanted() {
    if (const std::optional<CompileRequest> request = wanted_compile())
        install(compile_kernel(*request));
}

bool Pipeline::can_step() const {
    return program_ && !awaits_consent_ && program_->request.target == device_->info().target &&
           !has_error(plan_.findings);
}

void Pipeline::prepare_launcher() {
    if (!launcher_) {
        launcher_ = std::make_unique<Launcher>(*device_, program_);
        saved_state_ = state_to_restore_.value_or(KernelState());
    }
    if (!launcher_is_prepared_)
        launcher_->prepare(setup_, plan_, textures_, settings_.timeout_seconds);
    launcher_is_prepared_ = true;
    launcher_->watch(watch_);
}

bool Pipeline::step(int count, const Mouse& mouse, const std::function<void()>& after_each) {
    return run_steps(count, mouse, false, after_each);
}

bool Pipeline::redo() { return run_steps(1, last_mouse_, true, {}); }

bool Pipeline::run_steps(int count, const Mouse& mouse, bool again,
                         const std::function<void()>& after_each) {
    prepare_launcher();
    const bool in_place = plan_.works_in_place();
    const Device::Access access(*device_);
    bool has_launched_all = false;
    try {
        if (state_to_restore_)
            launcher_->restore_state(*std::exchange(state_to_restore_, std::nullopt));
        for (int i = 0; i < count; ++i) {
            if (!again && settings_.swap_each_step && progress_.result_pending && plan_.can_swap())
                swap();
            if (in_place)
                texture(output_key).upload(reshape(texture(input_key).download(), plan_.output));
            for (auto& [key, held] : textures_) {
                if (!launcher_->may_write(key)) continue;
                held.touch();
                held.contents = {Contents::Kind::computed, program_->signature.entry,
                                 progress_.step + (again ? 0 : 1)};
            }
            progress_.input_is_source =
                progress_.input_is_source && !launcher_->may_write(input_key);
            launcher_->launch({again ? progress_.step - 1 : progress_.step, mouse});
            progress_.step += again ? 0 : 1;
            progress_.result_pending = true;
            if (after_each) after_each();
        }
        has_launched_all = true;
        launch_findings_ = launcher_->collect(log_);
        save_state_if_due();
    } catch (const KernelFault& fault) {
        // A fault that shows only afterwards still means that the last step was not made.
        if (has_launched_all && !again && count > 0) --progress_.step;
        record_fault(fault);
        return false;
    }
    added_findings_.clear();
    shows_last_step_ = true;
    last_mouse_ = mouse;
    return true;
}

KernelState Pipeline::kernel_state() {
    if (state_to_restore_ || !launcher_) return state_to_restore_.value_or(KernelState());
    const Device::Access access(*device_);
    return launcher_->changed_state();
}

void Pipeline::save_state_if_due() {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds unnoticed(5);
    constexpr int time_share = 100;  // at most one part in this many
    const Clock::time_point start = Clock::now();
    if (!device_->info().target.is_cpu() || start < next_state_save_) return;
    saved_state_ = launcher_->changed_state();
    const Clock::duration took = Clock::now() - start;
    if (took > unnoticed) next_state_save_ = start + took * time_share;
}

void Pipeline::record_fault(const KernelFault& fault) {
    if (fault.kind != KernelFault::Kind::refused) {
        launcher_.reset();
        state_to_restore_ = saved_state_;
    }
    // The output is half written, so the input stays the input.
    progress_.result_pending = false;
    shows_last_step_ = false;
    launcher_is_prepared_ = false;
    added_findings_ = {fault_finding(fault, program_->crash_place(), settings_.timeout_seconds)};
}

void Pipeline::swap() {
    if (!plan_.can_swap())
        throw UsageError("the textures cannot swap roles: their size or format differs");
    std::swap(textures_.at(input_key), textures_.at(output_key));

    progress_.result_pending = false;
    progress_.input_is_source = false;
    shows_last_step_ = false;
}

void Pipeline::reset() {
    const Image input = source_->image(plan_.input, log_);
    if (textures_.at(input_key).label != "A" && plan_.can_swap()) swap();
    textures_.erase(cpu_result_key);
    const Device::Access access(*device_);
    for (auto& [key, held] : textures_) {
        if (!held.file.empty()) continue;
        held.texture->upload(key == input_key ? input : Image(held.shape()));
        held.contents = key == input_key ? source_->contents() : Contents();
        held.touch();
    }
    progress_ = {};
    state_to_restore_.reset();
    shows_last_step_ = false;
    launcher_.reset();
    launcher_is_prepared_ = false;
    launch_findings_.clear();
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
    shows_last_step_ = false;
    for (auto& [key, held] : textures_) {
        const auto saved = checkpoint.textures.find(key);
        if (saved == checkpoint.textures.end()) continue;
        held.texture->upload(reshape(saved->second.texels, held.shape()));
        held.label = saved->second.label;
        held.contents = saved->second.contents;
        held.touch();
    }
    launcher_.reset();
    launcher_is_prepared_ = false;
    state_to_restore_ = checkpoint.state;
}

void Pipeline::hold(const std::string& key, const std::string& label, const Image& image) {
    textures_[key] = make_held_texture(*device_, image.shape(), image, label);
    textures_[key].contents = {Contents::Kind::computed, program_ ? program_->signature.entry : "",
                               progress_.step};
}

void Pipeline::add_finding(Finding finding) { added_findings_.push_back(std::move(finding)); }

void Pipeline::watch(const std::optional<Watch>& texel) { watch_ = texel; }

std::optional<TexelHistory> Pipeline::history(const std::string& key, Point texel) {
    if (!shows_last_step_ || !can_step())
        return TexelHistory{texel, "run a step to see which thread writes this texel"};
    if (!texture(key).shape().size.contains(texel))
        return TexelHistory{texel, "this texel is outside the texture"};
    if (!launcher_is_prepared_) return TexelHistory{texel, "the settings have changed; run a step"};
    const Device::Access access(*device_);
    try {
        return launcher_->history(key, texel);
    } catch (const KernelFault& fault) {
        record_fault(fault);
        return TexelHistory{texel, "the kernel faulted when it was run again"};
    }
}

Image Pipeline::read_marks(const std::string& key, const Region& region) {
    const bool marked =
        std::any_of(launch_findings_.begin(), launch_findings_.end(), [&](const Finding& finding) {
            return finding.texture == key && !settings_.allowed.contains(finding.rule) &&
                   (finding.rule == Rule::texels_unwritten ||
                    finding.rule == Rule::write_conflict ||
                    finding.rule == Rule::read_write_hazard);
        });
    return marked && shows_last_step_ && launcher_is_prepared_ ? launcher_->read_marks(key, region)
                                                               : Image();
}

std::vector<Finding> Pipeline::findings() const {
    FindingList all;
    all.add(added_findings_);
    if (compilation_ && compilation_->request.kernel.source == settings_.kernel.source)
        all.add(compilation_->findings);
    if (awaits_consent_)
        all.add({Rule::launch_invalid,
                 "the kernel came in a workspace or a capture, and waits for your yes, as the CPU "
                 "device has no sandbox on this machine",
                 "in the window, F5 asks again; on the command line, add --trust",
                 program_->signature.where});
    for (const Finding& planned : plan_.findings) {
        // The launcher's finding about an unset parameter is more specific, and replaces the
        // plan's.
        const bool is_outdone =
            planned.rule == Rule::parameter_unset &&
            std::any_of(
                launch_findings_.begin(), launch_findings_.end(), [&](const Finding& finding) {
                    return finding.rule == planned.rule && finding.parameter == planned.parameter;
                });
        if (!is_outdone) all.add(planned);
    }
    all.add(launch_findings_);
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
