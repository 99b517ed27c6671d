#include "compile/compile.h"

#include <fmt/format.h>

#include <chrono>

#include "compile/backend/diagnostics.h"
#include "compile/backend/toolchain.h"
#include "compile/builtins.h"
#include "compile/front_end.h"
#include "compile/missing_headers.h"
#include "compile/parse/declarations.h"
#include "core/digest.h"
#include "core/error.h"
#include "platform/files.h"

namespace texscope {
namespace {

void append(std::vector<Finding>& findings, const std::vector<Finding>& more) {
    findings.insert(findings.end(), more.begin(), more.end());
}

/// Fills in what only the compiled module knows: the variables' sizes and initial contents.
void measure_variables(Program& program) {
    Signature& signature = program.signature;
    for (StorageSlot& slot : signature.slots) {
        const Symbol* symbol = slot.variable.empty() ? nullptr : program.variable(slot.variable);
        if (symbol == nullptr) continue;
        slot.initial.assign(symbol->contents.begin(), symbol->contents.end());
        slot.initial.resize(symbol->size);
    }
    for (Parameter& parameter : signature.parameters) {
        const std::size_t room = signature.slots[parameter.slot].initial.size();
        const bool is_value = parameter.kind == Parameter::Kind::value;
        if (is_value && parameter.count == 0) parameter.count = room / parameter.element->bytes();
        if (parameter.offset + (is_value ? parameter.count * parameter.element->bytes() : 8) >
            room) {
            parameter.kind = Parameter::Kind::unsupported;
        }
    }
}

/// Says where to look when an error may come from a header that was not read.
void add_hints(std::vector<Finding>& errors, const std::vector<std::string>& missing, bool on_cpu) {
    for (Finding& error : errors) {
        const bool undeclared = error.message.find("declared") != std::string::npos ||
                                error.message.find("undefined") != std::string::npos;
        if (on_cpu && undeclared && error.message.find("'__") != std::string::npos) {
            error.hint =
                "if that is a CUDA intrinsic, the CPU device does not have it: choose a CUDA "
                "device";
        } else if (!missing.empty()) {
            error.hint = fmt::format(
                "these headers were not found, and were left out: {}; add their folder with -I",
                fmt::join(missing, ", "));
        } else {
            error.hint = undeclared ? "check the spelling; kernels cannot use host code or data"
                                    : "fix the line and save";
        }
    }
}

CompilerOutput run_compilers(const EmitInput& input, Program& program,
                             const CompileControl& control) {
    const GpuOutput kind = input.checked ? GpuOutput::ptx : GpuOutput::cubin;
    const auto attempt = [&](Compiler compiler) {
        if (control.stop.stop_requested()) throw Cancelled();
        control.on_stage("running " + (compiler == Compiler::host
                                           ? host_compiler().filename().string()
                                           : (compiler == Compiler::nvcc ? "nvcc" : "NVRTC")));
        Unit unit = emit_unit(input, compiler);
        program.compiler = compiler;
        program.sites = std::move(unit.sites);
        program.files = std::move(unit.files);
        if (compiler == Compiler::host) return compile_for_cpu(unit.text, control.stop);
        if (compiler == Compiler::nvcc)
            return compile_with_nvcc(unit.text, program.request.target, kind, control.stop);
        return compile_with_nvrtc(unit.text, input.signature.entry, program.request.target, kind);
    };
    if (program.request.target.is_cpu()) return attempt(Compiler::host);
    if (!needed_system_headers(input.source, input.code).empty()) return attempt(Compiler::nvcc);
    // NVRTC is ten times quicker than nvcc, but it lacks some names and overloads, such as
    // pow(2, 3).
    CompilerOutput quick = attempt(Compiler::nvrtc);
    const bool is_syntax_error = quick.messages.find("error: expected") != std::string::npos;
    if (!quick.binary.empty() || is_syntax_error || !find_nvcc()) return quick;
    CompilerOutput thorough = attempt(Compiler::nvcc);
    const bool reached_the_source =
        !thorough.binary.empty() || thorough.messages.find("source0") != std::string::npos;
    return reached_the_source ? thorough : quick;
}

/// Gives the user's files their real names in the line information. All others count as headers.
void name_files(ptx::Module& module, const std::vector<std::string>& files) {
    for (auto& [number, name] : module.files) {
        const std::string* const file =
            file_behind(std::filesystem::path(name).filename().string(), files);
        name = file != nullptr ? *file : "/texscope.cuh";
    }
}

CompilerOutput build(const EmitInput& input, Program& program, const CompileControl& control) {
    CompilerOutput output = run_compilers(input, program, control);
    if (output.binary.empty() || !input.checked || program.request.target.is_cpu()) return output;
    control.on_stage("adding the checks");
    try {
        ptx::Module module = ptx::read_module(output.binary.c_str());
        name_files(module, program.files);
        // The unit was cut down to one kernel.
        const auto kernel = std::find_if(module.functions.begin(), module.functions.end(),
                                         [](const ptx::Function& one) { return one.is_kernel; });
        program.checked = std::make_shared<instrument::CheckedKernel>(instrument::instrument_kernel(
            module, kernel != module.functions.end() ? kernel->name : "",
            {.records_history = true}));
    } catch (const ptx::PtxError& error) {
        throw UsageError(fmt::format("{} cannot be checked: {}; --no-check runs it as it is",
                                     input.signature.entry, error.what()));
    }
    return link_with_checks(program.checked->ptx, program.request.target, control.stop);
}

void finish(CompilerOutput output, const std::shared_ptr<Program>& program, const IncludeScan& scan,
            Compilation& result) {
    if (output.binary.empty()) {
        std::vector<Finding> errors =
            read_diagnostics(output.messages, program->files, program->signature.where);
        // GCC takes a kernel with an unknown first type for a variable, and does not name the type.
        if (errors[0].message.find("declared void") != std::string::npos &&
            !program->signature.parameters.empty()) {
            errors[0].message = fmt::format("the type '{}' is not declared",
                                            program->signature.parameters[0].type_name);
        }
        add_hints(errors, scan.missing_headers, result.request.target.is_cpu());
        append(result.findings, errors);
        return;
    }
    program->binary = std::move(output.binary);
    program->symbols = read_symbols(program->binary);
    measure_variables(*program);
    result.program = program;
}

}  // namespace

SourceLine Program::crash_place() const {
    const SourceLine call =
        checked ? checked->traits.recursive_call.value_or(SourceLine()) : SourceLine();
    return call.line > 0 ? call : signature.where;
}

const Symbol* Program::variable(std::string_view qualified_name) const {
    for (const Symbol& symbol : symbols) {
        if (!symbol.is_kernel && symbol.readable == qualified_name) return &symbol;
    }
    return nullptr;
}

std::vector<const Symbol*> Program::mutable_variables() const {
    std::vector<const Symbol*> variables;
    for (const Symbol& symbol : symbols) {
        const bool is_bound =
            std::any_of(signature.slots.begin(), signature.slots.end(),
                        [&](const StorageSlot& slot) { return slot.variable == symbol.readable; });
        // The rest are ours, string literals and the C runtime's.
        const bool is_ours = symbol.readable.starts_with("texscope") &&
                             !symbol.readable.starts_with(unnamed_namespace);
        const bool is_users =
            !is_ours && !symbol.name.starts_with('$') && !symbol.name.starts_with("completed.") &&
            !symbol.name.starts_with("__unnamed_") && symbol.name != "__dso_handle";
        if (symbol.is_writable && symbol.size > 0 && is_users && !is_bound)
            variables.push_back(&symbol);
    }
    return variables;
}

bool Program::can_run_for(const CompileRequest& other) const {
    return request.kernel.source == other.kernel.source && request.target == other.target &&
           (!signature.usage.follows_format || request.format_defines == other.format_defines);
}

Compilation compile_kernel(const CompileRequest& request, const CompileControl& control) {
    const auto start = std::chrono::steady_clock::now();
    Compilation result{request};
    const KernelChoice& kernel = request.kernel;
    // Stamped before it is read, so that a save during the compile is noticed afterwards.
    if (find_builtin(kernel.source) == nullptr)
        result.watched_files[kernel.source] = file_stamp(kernel.source);
    result.source_text = kernel_text(kernel);
    control.on_stage("reading headers");
    const Preprocessor preprocessor(request, result.source_text, control.stop);
    const IncludeScan& scan = preprocessor.scan();
    const Preprocessed preprocessed = preprocessor.run();
    for (const std::string& path : preprocessed.headers)
        result.watched_files[path] = file_stamp(path);
    for (const std::string& header : scan.missing_headers)
        result.watched_files[preprocessor.files().source_folder() / header] = 0;
    for (const std::string& folder : scan.guessed_folders) {
        result.findings.emplace_back(
            Rule::binding_guessed, fmt::format("taking headers from {}", folder),
            "name the include folders with -I", SourceLine{kernel_file_name(kernel), 0});
    }
    if (std::optional<Finding> missing = check_missing_headers(preprocessor, preprocessed, result))
        result.findings.push_back(std::move(*missing));
    if (!preprocessed.succeeded) {
        append(result.findings,
               read_diagnostics(preprocessed.messages, {}, {kernel_file_name(kernel), 0}));
    } else {
        read_kernel(preprocessed, result, [&](const EmitInput& input, const auto& program) {
            program->file_digests[kernel_file_name(kernel)] = sha256(result.source_text);
            for (const std::string& header : preprocessed.headers)
                program->file_digests[header] = sha256(header_text(kernel, header));
            finish(build(input, *program, control), program, scan, result);
        });
    }
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
}

}  // namespace texscope
