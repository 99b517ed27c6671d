#include "debug/probed_code.h"

#include <fmt/format.h>

#include "compile/backend/machine_code.h"
#include "compile/builtins.h"
#include "core/digest.h"
#include "pipeline/workspace/consent.h"
#include "ptx/extract.h"

namespace texscope::debug {
namespace {

CompileRequest request_for(const LaunchCopy& launch) {
    CompileRequest request = launch.request;
    request.target = {};
    request.checked = false;
    request.maps_handles = true;
    return request;
}

/// Throws UsageError with the reason.
ProbedCode from_source(const LaunchCopy& launch, const std::stop_token& stop) {
    ProbedCode code;
    const KernelChoice& kernel = launch.request.kernel;
    const auto add = [&](ptx::Module& module, std::string_view text) {
        for (auto& [number, file] : module.files) {
            if (file == "/texscope.cuh") continue;
            const std::string source =
                file == kernel_file_name(kernel) ? kernel_text(kernel) : header_text(kernel, file);
            if (launch.original_files.contains(file)) file = launch.original_files.at(file);
            code.sources[file] = launch.sources.contains(file) ? launch.sources.at(file) : source;
        }
        code.info = read_debug_info(module, text);
        add_probes(module, true, code);
    };
    const Compilation compilation =
        compile_kernel(request_for(launch), {.stop = stop, .add_probes = add});
    if (!(code.program = compilation.program)) {
        const auto error =
            std::ranges::find(compilation.findings, Severity::error, &Finding::severity);
        throw UsageError("its source does not compile for debugging: " +
                         (error != compilation.findings.end() ? error->message : ""));
    }
    const Signature& signature = code.program->signature;
    for (std::size_t i = 0; i < std::max(signature.argument_count, launch.arguments.size()); ++i) {
        if (signature.argument_count != launch.arguments.size() ||
            signature.slots[i].initial.size() != launch.arguments[i].size())
            throw UsageError("built from its source, it takes other arguments than the launch had");
    }
    return code;
}

ProbedCode from_ptx(const LaunchCopy& launch, ptx::Module module, bool as_listing,
                    const std::stop_token& stop) {
    ProbedCode code{as_listing ? ProbedCode::Origin::ptx_listing
                               : ProbedCode::Origin::recorded_debug_ptx};
    if (module.function(launch.symbol) == nullptr)
        throw FileError("the capture's PTX lacks the kernel");
    for (ptx::Function& function : module.functions)
        function.is_kernel = function.name == launch.symbol;
    if (as_listing) {
        module = ptx::extract(module, {launch.symbol});
        code.info = describe_as_listing(module, "kernel.ptx", code.sources["kernel.ptx"]);
    } else {
        code.sources = launch.sources;
        code.info = read_debug_info(module, launch.ptx);
    }
    add_probes(module, !module.is_debug, code);
    const auto program = std::make_shared<Program>(Program{request_for(launch)});
    program->signature = {launch.kernel};
    program->file_digests["kernel.ptx"] = sha256(launch.ptx);
    if (const std::vector<Finding> errors = build_from_ptx(module, *program, {stop});
        !errors.empty())
        throw UsageError(errors[0].message);
    code.program = program;
    return code;
}

ProbedCode from_best_origin(const LaunchCopy& launch, const std::stop_token& stop) {
    const ptx::Module recorded = launch.ptx.empty() ? ptx::Module() : ptx::read_module(launch.ptx);
    if (recorded.is_debug && !launch.sources.empty())
        return from_ptx(launch, recorded, false, stop);
    std::string why = "the capture has no source for it";
    try {
        if (!launch.request.kernel.source.empty()) return from_source(launch, stop);
    } catch (const UsageError& error) {
        why = error.what();
    }
    if (launch.ptx.empty())
        throw UsageError(fmt::format("cannot debug {}: {}", launch.kernel, why));
    ProbedCode code = from_ptx(launch, recorded, true, stop);
    code.notes.push_back("this is the kernel's PTX, as " + why);
    return code;
}

}  // namespace

ProbedCode build_probed_code(const LaunchCopy& launch, const std::stop_token& stop) {
    ProbedCode code = from_best_origin(launch, stop);
    if (launch.request.kernel.is_foreign && needs_consent(*code.program))
        throw UsageError(
            "this kernel could do all that you can, as the CPU device has no sandbox on this "
            "machine. It is made from:\n" +
            code_listing(*code.program) + "To debug it, add --trust");
    return code;
}

}  // namespace texscope::debug
