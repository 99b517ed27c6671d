#include "compile/compile.h"

#include <fmt/format.h>

#include <chrono>

#include "compile/backend/clang.h"
#include "compile/backend/diagnostics.h"
#include "compile/backend/host_calls.h"
#include "compile/backend/inline_ptx.h"
#include "compile/backend/machine_code.h"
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
void add_hints(std::vector<Finding>& errors, const std::vector<std::string>& missing,
               Compiler compiler) {
    for (Finding& error : errors) {
        const bool undeclared = error.message.find("declared") != std::string::npos ||
                                error.message.find("undefined") != std::string::npos;
        if (contains(error.message, "__host__ function")) {
            error.hint =
                "only the host has that function; look for it in cuda::std, or write your own";
        } else if (compiler == Compiler::clang &&
                   (undeclared || contains(error.message, "unknown type name"))) {
            error.hint =
                "check the spelling; without the CUDA Toolkit there are no CUB, cuRAND or "
                "bfloat16, and only the common intrinsics";
            if (!missing.empty())
                error.hint += fmt::format("; not found: {}", fmt::join(missing, ", "));
        } else if (contains(error.message, "not supported for __shared__")) {
            error.hint =
                "give the type an empty constructor and no default values, or install the CUDA "
                "Toolkit";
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

/// The CPU device runs what a GPU of this architecture does.
constexpr Target cpu_architecture{90};

Target ptx_target(const Program& program) {
    return source_target(program.request.target.is_cpu() ? cpu_architecture
                                                         : program.request.target);
}

CompilerOutput run_compilers(const EmitInput& input, GpuOutput kind, Program& program,
                             const CompileControl& control) {
    const bool is_for_cpu = program.request.target.is_cpu();
    const Target target = ptx_target(program);
    const auto attempt = [&](Compiler compiler) {
        constexpr const char* stages[] = {"running NVRTC", "running nvcc", "running clang"};
        if (control.stop.stop_requested()) throw Cancelled();
        control.on_stage(stages[static_cast<int>(compiler)]);
        Unit unit = emit_unit(input, compiler, kind == GpuOutput::debug_ptx);
        program.compiler = compiler;
        program.sites = std::move(unit.sites);
        program.files = std::move(unit.files);
        if (compiler == Compiler::clang) return compile_with_clang(unit.text, kind, control.stop);
        if (compiler == Compiler::nvcc)
            return compile_with_nvcc(unit.text, target, kind, control.stop);
        return compile_with_nvrtc(unit.text, input.signature.entry, target, kind);
    };
    if (!needed_system_headers(input.source, input.code).empty() || (is_for_cpu && !has_nvrtc()))
        return attempt(is_for_cpu && !find_nvcc() ? Compiler::clang : Compiler::nvcc);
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

/// Most kernels use only these of the standard library, and are spared a second compile.
bool may_call_the_host(const DeviceCode& code) {
    return std::ranges::any_of(code.pieces, [](const DeviceCode::Piece& piece) {
        const Tokens tokens = piece.tokens;
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            if (tokens[i] == "std" && text_at(tokens, i - 2) != "cuda" &&
                !is_one_of(text_at(tokens, i + 2),
                           "min max clamp abs fabs sqrt floor ceil round exp log pow sin cos "
                           "numeric_limits size_t printf uint8_t uint16_t uint32_t int32_t"))
                return true;
        }
        return false;
    });
}

/// What a compiler lets pass although it cannot work.
std::optional<Finding> find_unreported_error(const EmitInput& input, const Program& program,
                                             const CompilerOutput& output, GpuOutput kind,
                                             const CompileControl& control) {
    const DeviceCode& code = input.code;
    if (kind == GpuOutput::ptx && find_nvcc() &&
        (code.mentions("asm") || code.mentions("__asm__") || code.mentions("__asm"))) {
        const std::string text = output.binary.c_str();
        if (auto error =
                inline_ptx_error(assemble_ptx(text, ptx_target(program), control.stop).messages,
                                 text, program.files))
            return error;
    }
    if (control.add_probes || program.compiler != Compiler::nvcc || !may_call_the_host(code))
        return std::nullopt;
    const CompilerOutput unoptimised =
        compile_with_nvcc(emit_unit(input, Compiler::nvcc).text, ptx_target(program),
                          GpuOutput::debug_ptx, control.stop);
    if (unoptimised.binary.empty()) return std::nullopt;
    ptx::Module module = ptx::read_module(unoptimised.binary);
    name_files(module, program.files);
    return find_dropped_host_call(module);
}

/// Returns the errors, or with none the warnings.
std::vector<Finding> build(const EmitInput& input, const IncludeScan& scan, Program& program,
                           const CompileControl& control) {
    const bool needs_ptx = input.checked || program.request.maps_handles ||
                           ptx_target(program) != program.request.target;
    const GpuOutput kind =
        control.add_probes ? GpuOutput::debug_ptx : (needs_ptx ? GpuOutput::ptx : GpuOutput::cubin);
    CompilerOutput output = run_compilers(input, kind, program, control);
    if (output.binary.empty()) {
        std::vector<Finding> errors =
            read_diagnostics(output.messages, program.files, program.signature.where);
        add_hints(errors, scan.missing_headers, program.compiler);
        return errors;
    }
    try {
        if (std::optional<Finding> error =
                find_unreported_error(input, program, output, kind, control))
            return {std::move(*error)};
        if (kind == GpuOutput::cubin) {
            program.binary = std::move(output.binary);
            program.symbols = read_symbols(program.binary);
            return read_warnings(output.messages, program.files);
        }
        ptx::Module module = ptx::read_module(output.binary.c_str());
        name_files(module, program.files);
        if (program.compiler == Compiler::clang) name_clang_accesses(module);
        if (control.add_probes) control.add_probes(module, output.binary.c_str());
        const std::vector<Finding> errors = build_from_ptx(module, program, control);
        return errors.empty() ? read_warnings(output.messages, program.files) : errors;
    } catch (const ptx::PtxError& error) {
        return {
            inline_ptx_error(error.what(), output.binary, program.files)
                .value_or(Finding(Rule::compile_error,
                                  fmt::format("the kernel's PTX is not valid: {}", error.what()),
                                  "check any inline PTX", program.signature.where))};
    }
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
        if (symbol.is_writable && symbol.is_users_variable() && !is_bound)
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
            append(result.findings, build(input, scan, *program, control));
            if (program->binary.empty()) return;
            measure_variables(*program);
            result.program = program;
        });
    }
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
}

}  // namespace texscope
