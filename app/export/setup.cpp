#include "export/setup.h"

#include <fmt/format.h>

#include "core/error.h"
#include "pipeline/pipeline.h"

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

}  // namespace

ExportSetup read_export_setup(const Settings& settings, Log& log) {
    if (settings.has_pass_list() || !settings.resources.empty())
        throw UsageError(
            "cannot export a list of passes or named resources: export takes one kernel between "
            "the input and the output");
    Settings on_cpu = settings;
    on_cpu.device = "cpu";
    on_cpu.transport = Transport::automatic;
    on_cpu.checks = false;
    // Exporting never runs the kernel, so it need not be treated as untrusted.
    on_cpu.pass().kernel.is_foreign = false;
    on_cpu.reference.clear();
    on_cpu.missing_files.clear();
    Pipeline pipeline(log, std::nullopt);
    pipeline.configure(on_cpu);
    pipeline.install(compile_for_any_gpu(pipeline.compile_request()));

    for (const auto& [key, held] : pipeline.textures()) {
        if (!held.shape().is_flat())
            throw UsageError(fmt::format(
                "cannot export {}, which is {}: export takes 2D textures with one level",
                texture_name(key), to_string(held.shape())));
    }
    ExportSetup setup{*pipeline.compilation(), pipeline.plan(), pipeline.setup()};
    setup.swaps = settings.swap_each_step && setup.plan.can_swap();
    setup.findings = pipeline.findings();
    setup.passes = pipeline.passes();
    setup.textures = {
        {input_key, setup.plan.input, pipeline.texture(input_key).download()},
        {output_key, setup.plan.output,
         settings.output_start.empty() ? Image() : pipeline.texture(output_key).download()}};
    for (const auto& [key, held] : pipeline.textures()) {
        if (!key.starts_with('@')) continue;
        setup.textures.push_back(
            {key, held.shape(), held.file.empty() ? Image() : held.texture->download()});
    }
    return setup;
}

}  // namespace texscope
