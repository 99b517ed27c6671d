#include "replay/launch/recorded_code.h"

#include <fmt/format.h>

#include "compile/backend/machine_code.h"
#include "core/digest.h"
#include "ptx/extract.h"
#include "replay/replay.h"
#include "trace/capture/reader.h"

namespace texscope {
namespace {

/// Empty if the kernel takes arguments of the recorded sizes.
std::string why_arguments_differ(const std::string& entry, const std::vector<u64>& sizes,
                                 const Launch& launch) {
    if (sizes.size() != launch.arguments.size())
        return fmt::format("{} takes {}, and the launch had {}", entry,
                           count_of(sizes.size(), "argument"), launch.arguments.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (sizes[i] != launch.arguments[i].size())
            return fmt::format("argument {} of {} has {}, and the launch gave it {}", i + 1, entry,
                               count_of(sizes[i], "byte"), launch.arguments[i].size());
    }
    return {};
}

}  // namespace

RecordedCode code_from_ptx(const trace::Capture& capture, trace::CallIndex call,
                           const std::string& hash, CompileRequest request) {
    const Launch& launch = *capture.calls[call].launch;
    const trace::Kernel& kernel = capture.kernels[launch.kernel];
    RecordedCode code;
    try {
        const std::string text = trace::read_ptx_file(capture.folder, hash);
        const ptx::Module module = ptx::extract(ptx::read_module(text), {kernel.symbol});
        const ptx::Function* const entry = module.function(kernel.symbol);
        if (entry == nullptr) throw FileError("the capture's PTX lacks the kernel");
        std::vector<u64> sizes;
        for (const ptx::Variable& parameter : entry->parameters) sizes.push_back(parameter.bytes);
        code.why_not = why_arguments_differ(kernel.name, sizes, launch);
        if (!code.why_not.empty()) return code;

        request.kernel = {.source = {}, .is_foreign = request.kernel.is_foreign};
        const auto program = std::make_shared<Program>(Program{std::move(request)});
        program->signature = {kernel.name, kernel.place.line};
        program->file_digests[fmt::format("ptx/{}.ptx", hash)] = sha256(text);
        const std::vector<Finding> errors = build_from_ptx(module, *program);
        if (errors.empty()) code.program = program;
        if (!errors.empty()) code.why_not = errors[0].message;
    } catch (const SystemError&) {
        throw;
    } catch (const Error& error) {
        code.why_not = error.what();
    }
    return code;
}

RecordedCode code_from_source(const trace::Capture& capture, trace::CallIndex call,
                              CompileRequest request) {
    Replay replay = plan_replay(capture, call, {});
    KernelChoice& kernel = request.kernel;
    RecordedCode code{kernel.source.empty() ? RecordedCode::Origin::recorded_source
                                            : RecordedCode::Origin::given_source};
    if (kernel.entry.empty()) kernel.entry = replay.arguments.entry();
    if (kernel.source.empty()) {
        replay.pictures.clear();
        replay.losses.clear();
        write_replay_files(replay);
        code.notes = replay.losses;
        kernel.source = replay.source_folder / replay.source_copy;
        if (!replay.has_source) {
            code.why_not =
                "the capture has neither its PTX nor its source; give the file with --kernel";
            return code;
        }
    }
    const Compilation compilation = compile_kernel(request);
    if (!compilation.program) {
        std::ranges::copy_if(
            compilation.findings, std::back_inserter(code.compile_errors),
            [](const Finding& finding) { return finding.severity == Severity::error; });
        code.why_not = "its source does not compile";
        if (code.origin == RecordedCode::Origin::given_source) return code;
        // That is no mistake of the program's: the capture may lack a header or a macro.
        code.why_not += fmt::format(" as the capture has it: {}; try --kernel, -I or -D",
                                    code.compile_errors.at(0).message);
        code.compile_errors.clear();
        return code;
    }
    const Signature& signature = compilation.program->signature;
    std::vector<u64> sizes;
    for (const StorageSlot& slot : std::span(signature.slots).first(signature.argument_count))
        sizes.push_back(slot.initial.size());
    code.why_not = why_arguments_differ(signature.entry, sizes, *capture.calls[call].launch);
    if (code.why_not.empty()) code.program = compilation.program;
    return code;
}

std::vector<std::string> unknown_variables(const Program& program,
                                           const trace::RecordedLaunch& launch) {
    std::vector<std::string> names;
    for (const Symbol& symbol : program.symbols) {
        // The math library's tables, and the initial values of local arrays, never change.
        const bool is_fixed =
            symbol.name.starts_with("__cudart_") || symbol.name.starts_with("__const_");
        const bool is_recorded =
            std::ranges::any_of(launch.variables, [&](const trace::RecordedVariable& one) {
                return one.symbol == symbol.name && !(one.bytes.empty() && one.hash.empty());
            });
        if (symbol.is_users_variable() && !is_fixed && !is_recorded)
            names.push_back(symbol.readable);
    }
    return names;
}

}  // namespace texscope
