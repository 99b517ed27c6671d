#include "pipeline/pipeline.h"

#include "device/devices.h"
#include "pipeline/rebuild.h"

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
    const bool new_source = !source_ || source_->choice() != settings.input;
    const std::shared_ptr<const Source> source =
        new_source ? std::make_shared<Source>(settings.input, log_) : source_;
    const bool same_device =
        device_ && (settings.device == settings_.device || settings.device == device_->info().id) &&
        settings.transport == settings_.transport;
    const std::shared_ptr<Device> device =
        same_device ? device_
                    : open_device(settings.device, settings.transport, gl_ ? &*gl_ : nullptr, log_);

    // A kernel that waits to be compiled for another device keeps its say in the formats.
    CompileRequest request = request_for(settings, *source, *device);
    if (program) request.target = program->request.target;
    if (program && !program->can_run_for(request)) program.reset();
    const Signature* signature = program ? &program->signature : nullptr;
    Plan plan = make_plan(settings, source->file_shape(), signature);
    Resources resources = build_resources(
        {*device, settings, plan, signature, *source, log_, resources_, same_device,
         progress_.input_is_source, progress_.input_is_source && progress_.step == 0, new_source});

    // Nothing fails from here on. What lives on the old device goes before it does.
    if (!same_device || program != program_) launcher_.reset();
    launcher_is_prepared_ = false;
    launch_findings_.clear();
    resources_ = std::move(resources);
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
    if (stills_) return std::nullopt;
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
    return program_ && program_->request.target == device_->info().target &&
           !has_error(plan_.findings);
}

void Pipeline::prepare_launcher() {
    if (!launcher_) launcher_ = std::make_unique<Launcher>(*device_, program_);
    if (!launcher_is_prepared_) launcher_->prepare(plan_, resources_, settings_.timeout_seconds);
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
    try {
        for (int i = 0; i < count; ++i) {
            if (!again && settings_.swap_each_step && progress_.result_pending && plan_.can_swap())
                swap();
            if (in_place)
                texture(output_key).upload(reshape(texture(input_key).download(), plan_.output));
            for (auto& [key, resource] : resources_) {
                if (launcher_->may_write(key)) resource.touch();
            }
            progress_.input_is_source =
                progress_.input_is_source && !launcher_->may_write(input_key);
            launcher_->launch({again ? progress_.step - 1 : progress_.step, mouse});
            progress_.step += again ? 0 : 1;
            progress_.result_pending = true;
            if (after_each) after_each();
        }
        launch_findings_ = launcher_->collect(log_);
    } catch (const KernelFault& fault) {
        record_fault(fault);
        return false;
    }
    added_findings_.clear();
    shows_last_step_ = true;
    last_mouse_ = mouse;
    return true;
}

void Pipeline::record_fault(const KernelFault& fault) {
    // The output is half written, so the input stays the input.
    progress_.result_pending = false;
    shows_last_step_ = false;
    launcher_is_prepared_ = false;
    added_findings_ = {fault_finding(fault, program_->signature.where, settings_.timeout_seconds)};
}

void Pipeline::swap() {
    if (!plan_.can_swap())
        throw UsageError("the textures cannot swap roles: their size or format differs");
    std::swap(resources_.at(input_key), resources_.at(output_key));
    progress_.a_is_input = !progress_.a_is_input;
    progress_.result_pending = false;
    progress_.input_is_source = false;
    shows_last_step_ = false;
}

void Pipeline::reset() {
    const Image input = source_->image(plan_.input, log_);
    if (!progress_.a_is_input && plan_.can_swap()) swap();
    resources_.erase(cpu_result_key);
    const Device::Access access(*device_);
    for (auto& [key, resource] : resources_) {
        if (!resource.file.empty()) continue;
        resource.texture->upload(key == input_key ? input : Image(resource.shape()));
        resource.touch();
    }
    progress_ = {0, false, true, progress_.a_is_input};
    shows_last_step_ = false;
    launcher_.reset();
    launcher_is_prepared_ = false;
    launch_findings_.clear();
    added_findings_.clear();
}

Checkpoint Pipeline::checkpoint() {
    const Device::Access access(*device_);
    return {progress_, texture(input_key).download(), texture(output_key).download()};
}

void Pipeline::restore(const Checkpoint& checkpoint) {
    const Device::Access access(*device_);
    progress_ = checkpoint.progress;
    shows_last_step_ = false;
    for (const bool is_input : {true, false}) {
        Resource& resource = resources_.at(is_input ? input_key : output_key);
        resource.texture->upload(
            reshape(is_input ? checkpoint.input : checkpoint.output, resource.shape()));
        resource.label = is_input == progress_.a_is_input ? "A" : "B";
        resource.touch();
    }
}

void Pipeline::hold(const std::string& key, const std::string& label, const Image& image) {
    resources_[key] = make_resource(*device_, image.shape(), image, label);
}

void Pipeline::add_finding(Finding finding) { added_findings_.push_back(std::move(finding)); }

void Pipeline::watch(const std::optional<Watch>& texel) { watch_ = texel; }

TexelHistory Pipeline::history(const std::string& key, Point texel) {
    if (!shows_last_step_ || !can_step())
        return {texel, "run a step to see which thread writes this texel"};
    if (!texture(key).shape().size.contains(texel))
        return {texel, "this texel is outside the texture"};
    if (!launcher_is_prepared_) return {texel, "the settings have changed; run a step"};
    const Device::Access access(*device_);
    try {
        return launcher_->history(key, texel);
    } catch (const KernelFault& fault) {
        record_fault(fault);
        return {texel, "the kernel faulted when it was run again"};
    }
}

Image Pipeline::read_marks(const std::string& key, const Region& region) {
    if (stills_) return key == output_key ? stills_->marks.in(region) : Image();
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
    std::vector<Finding> all = added_findings_;
    if (compilation_ && compilation_->request.kernel.source == settings_.kernel.source) {
        all.insert(all.end(), compilation_->findings.begin(), compilation_->findings.end());
    }
    all.insert(all.end(), plan_.findings.begin(), plan_.findings.end());
    all.insert(all.end(), launch_findings_.begin(), launch_findings_.end());
    // What keeps the kernel from running at all cannot be silenced.
    std::erase_if(all, [&](const Finding& finding) {
        return settings_.allowed.contains(finding.rule) && !stops_kernel(finding.rule);
    });
    fold_consequences(all);
    return all;
}

InteropFrame Pipeline::interop_frame() const {
    if (transport() != Transport::interop) return {};
    InteropFrame frame = device_->interop_frame();
    for (const std::string& key : {input_key, output_key}) {
        InteropTexture handles = texture(key).interop_handles();
        handles.label = resources_.at(key).label;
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
