#include "export/setup.h"

#include <fmt/format.h>

#include "core/error.h"
#include "export/literals.h"
#include "pipeline/launch/watched_views.h"
#include "pipeline/pipeline.h"
#include "pipeline/plan/plan_setup.h"

namespace texscope {
namespace {

/// Compiles without querying a GPU: first for sm_75, then for an architecture with newer
/// intrinsics.
Compilation compile_for_any_gpu(CompileRequest request) {
    try {
        request.target = {75};
        Compilation oldest = compile_kernel(request);
        if (oldest.program) return oldest;
        request.target = {90};
        Compilation newer = compile_kernel(request);
        return newer.program ? std::move(newer) : std::move(oldest);
    } catch (const SystemError&) {
        // Without the toolkit, clang can still tell the signature.
        request.target = {};
        return compile_kernel(request);
    }
}

Settings for_planning(Settings settings) {
    settings.device = "cpu";
    settings.transport = Transport::automatic;
    settings.checks = false;
    settings.stops_after_selected = false;
    // Exporting never runs a kernel, so none need be treated as untrusted.
    for (Pass& pass : settings.passes) pass.kernel.is_foreign = false;
    settings.reference.clear();
    settings.missing_files.clear();
    return settings;
}

bool can_launch_all(const Pipeline& pipeline) {
    for (std::size_t i = 0; i < pipeline.passes().size(); ++i) {
        const PassStatus& status = pipeline.passes()[i];
        if (pipeline.settings().passes[i].enabled &&
            (!status.program || !status.compilation->program || has_error(status.plan.findings)))
            return false;
    }
    return true;
}

void plan_exported_pass(const Pipeline& pipeline, const PassStatus& status, ExportedPass& pass) {
    pass.compilation = status.compilation;
    pass.plan = status.plan;
    const Signature& signature = pass.signature();
    pass.model =
        make_setup(pipeline.settings(), pass.chosen, signature, pipeline.textures(), pass.plan);
    for (const WatchedView& view :
         watched_views(pass.model, pass.plan, signature, pipeline.textures())) {
        if (view.may_be_written) pass.written.insert(view.key);
    }
    for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
        if (writes_through(pass, i)) pass.written.insert(pass.plan.bindings[i].texture);
    }
}

std::vector<ExportedTexture> used_textures(const Pipeline& pipeline, const ExportSetup& setup) {
    std::vector<std::string> keys = pipeline.settings().texture_names();
    for (const ExportedPass& pass : setup.passes) {
        for (const Binding& binding : pass.plan.bindings) {
            if (is_parameter_key(binding.texture) && std::ranges::count(keys, binding.texture) == 0)
                keys.push_back(binding.texture);
        }
    }
    std::vector<ExportedTexture> textures;
    for (const std::string& key : keys) {
        const HeldTexture& held = pipeline.textures().at(key);
        const bool has_texels = key == input_key || held.contents.kind != Contents::Kind::zeros;
        textures.push_back({key, held.shape(), has_texels ? held.texture->download() : Image()});
    }
    return textures;
}

bool ever_changes(const ExportSetup& setup, const std::string& key) {
    return std::ranges::any_of(setup.passes,
                               [&](const auto& pass) { return pass.written.contains(key); }) ||
           std::ranges::any_of(setup.swaps(),
                               [&](const auto& pair) { return std::ranges::count(pair, key) > 0; });
}

/// The program converts no texels, so an input of another shape is converted here, once.
void choose_start(const Pipeline& pipeline, ExportSetup& setup, ExportedPass& pass) {
    const Plan& plan = pass.plan;
    if (!plan.works_in_place() || plan.reads == plan.writes) return;
    pass.starts_from = plan.reads;
    if (plan.input.level(0) == plan.output.level(0) && plan.input.levels >= plan.output.levels)
        return;
    if (ever_changes(setup, plan.reads))
        throw UsageError(fmt::format(
            "cannot export the inout binding of {}: {} changes, and would have to be converted "
            "from {} to {} before each launch; give the two one size and format",
            pass.chosen.title(), plan.reads, to_string(plan.input), to_string(plan.output)));
    // No parameter's name has a space.
    pass.starts_from = "@start of " + pass.name;
    setup.textures.push_back({pass.starts_from, plan.output,
                              reshape(pipeline.texture(plan.reads).download(), plan.output)});
}

std::string key_after_swap(const Pass& pass) {
    if (!pass.enabled || std::ranges::count(pass.swap, pass.writes) == 0) return pass.writes;
    return pass.swap[pass.swap[0] == pass.writes ? 1 : 0];
}

}  // namespace

const ExportedTexture& ExportSetup::texture(const std::string& key) const {
    return *std::ranges::find(textures, key, &ExportedTexture::key);
}

std::vector<const ExportedPass*> ExportSetup::enabled_passes() const {
    std::vector<const ExportedPass*> enabled;
    for (const ExportedPass& pass : passes) {
        if (pass.chosen.enabled) enabled.push_back(&pass);
    }
    return enabled;
}

std::vector<std::vector<std::string>> ExportSetup::swaps() const {
    std::vector<std::vector<std::string>> pairs;
    if (swaps_each_step) pairs.push_back({input_key, output_key});
    for (const ExportedPass* pass : enabled_passes()) {
        if (!pass->chosen.swap.empty()) pairs.push_back(pass->chosen.swap);
    }
    return pairs;
}

bool writes_through(const ExportedPass& pass, std::size_t parameter) {
    const Parameter& pointer = pass.signature().parameters[parameter];
    const Binding& binding = pass.plan.bindings[parameter];
    if (pointer.kind != Parameter::Kind::pointer || binding.texture.empty() || pointer.is_const)
        return false;
    const bool is_source =
        binding.role == Role::input || binding.role == Role::file || binding.role == Role::resource;
    return !is_source ||
           pass.signature().usage.assigned_pointers.contains(std::string(pointer.own_name()));
}

ExportSetup read_export_setup(const Settings& settings, Log& log) {
    Pipeline pipeline(log, std::nullopt);
    pipeline.configure(for_planning(settings));
    while (const std::optional<CompileRequest> wanted = pipeline.wanted_compile()) {
        Compilation compilation = compile_for_any_gpu(*wanted);
        // The pipeline finds the pass by its request. The program's own has the real target.
        compilation.request = *wanted;
        pipeline.install(std::move(compilation));
    }
    ExportSetup setup{pipeline.findings(), pipeline.passes(), can_launch_all(pipeline)};
    if (!setup.can_run) return setup;

    std::set<std::string> names;
    for (std::size_t i = 0; i < settings.passes.size(); ++i) {
        const Pass& chosen = settings.passes[i];
        const std::string title = chosen.title();
        ExportedPass& pass = setup.passes.emplace_back(ExportedPass{
            chosen, fresh_identifier(lower_case(title.substr(0, title.find('<'))), names)});
        if (chosen.enabled) plan_exported_pass(pipeline, setup.statuses[i], pass);
    }
    setup.textures = used_textures(pipeline, setup);
    setup.swaps_each_step = settings.swap_each_step &&
                            setup.texture(input_key).shape == setup.texture(output_key).shape;
    setup.result_key = key_after_swap(settings.passes[pipeline.settings().last_pass()]);
    for (ExportedPass& pass : setup.passes) choose_start(pipeline, setup, pass);
    return setup;
}

}  // namespace texscope
