#include "compile/backend/machine_code.h"

#include <sstream>

#include "compile/backend/diagnostics.h"
#include "compile/backend/toolchain.h"
#include "core/limits.h"
#include "instrument/analysis/places.h"
#include "ptx/extract.h"
#include "ptx/handle_table.h"
#include "ptx/references.h"

namespace texscope {
namespace {

// What ptxas allows.
constexpr u64 most_static_shared_bytes = 48 << 10;
constexpr u64 most_constant_bytes = 64 << 10;

/// The user's first line that leads to an instruction with this mnemonic or operand.
std::optional<SourceLine> line_of(const ptx::Module& module, std::string_view subject) {
    for (const ptx::Function& function : module.functions) {
        for (const ptx::Statement& statement : function.body) {
            const ptx::Instruction& instruction = statement.instruction;
            const std::vector<std::string> names = instruction.read_names();
            if (!statement.is_instruction() ||
                (ptx::mnemonic(instruction) != subject && std::ranges::count(names, subject) == 0))
                continue;
            Site site;
            instrument::place_site(module, statement.location, site);
            if (site.where.line > 0) return site.where;
        }
    }
    return std::nullopt;
}

u64 most_threads_of(const ptx::Function& kernel) {
    std::istringstream words(kernel.attributes);
    for (std::string word; words >> word;) {
        if (!is_one_of(word, ".maxntid .reqntid")) continue;
        u64 threads = 1;
        for (u64 side = 0; words >> side; words >> word) threads *= side;
        return threads;
    }
    return limits::threads_per_block;
}

std::optional<Finding> refuse_too_much_memory(const ptx::Module& module, const SourceLine& where) {
    const ptx::DataLayout layout = ptx::lay_out_data(module);
    if (layout.static_shared_bytes > most_static_shared_bytes)
        return Finding(
            Rule::compile_error,
            fmt::format("the kernel's __shared__ variables take {} bytes, and CUDA allows {}",
                        with_commas(layout.static_shared_bytes),
                        with_commas(most_static_shared_bytes)),
            "make them smaller; more can be had only as extern __shared__, with --shared", where);
    if (layout.constant_bytes > most_constant_bytes)
        return Finding(
            Rule::compile_error,
            fmt::format("the kernel's __constant__ variables take {} bytes, and CUDA allows {}",
                        with_commas(layout.constant_bytes), with_commas(most_constant_bytes)),
            "make the largest a __device__ variable", where);
    return std::nullopt;
}

void describe_for_cpu(const ptx::Module& module, Program& program) {
    const ptx::Function& entry = kernel_of(module);
    const CpuKernel& kernel = program.cpu_kernel.emplace(describe_cpu_kernel(module));
    program.symbols = {{entry.name, demangled(entry.name), true}};
    for (const ptx::PlacedVariable& variable : kernel.layout.variables) {
        if (variable.space != "shared")
            program.symbols.push_back({variable.name, demangled(variable.name), false,
                                       variable.offset, variable.bytes, variable.contents,
                                       variable.space == "global"});
    }
}

void add_checks(const ptx::Module& module, Program& program, const CompileControl& control) {
    control.on_stage("adding the checks");
    try {
        program.checked = std::make_shared<instrument::CheckedKernel>(instrument::instrument_kernel(
            module, kernel_of(module).name,
            {.records_history = true, .declares_bodies = !program.request.target.is_cpu()}));
    } catch (const ptx::PtxError& error) {
        throw UsageError(fmt::format("{} cannot be checked: {}; --no-check runs it as it is",
                                     program.signature.entry, error.what()));
    }
}

std::string final_ptx(const ptx::Module& module, const Program& program) {
    std::string text = program.checked ? program.checked->ptx : ptx::write_module(module);
    if (!program.request.maps_handles) return text;
    return ptx::write_module(ptx::with_handle_table(ptx::read_module(text)));
}

std::vector<Finding> build_for_cpu(const ptx::Module& whole, Program& program,
                                   const CompileControl& control) {
    const ptx::Module module = ptx::extract(whole, {kernel_of(whole).name});
    const SourceLine& where = program.signature.where;
    if (std::optional<Finding> refusal = refuse_too_much_memory(module, where))
        return {std::move(*refusal)};
    for (const ptx::Function& function : module.functions) {
        if (!function.is_defined && !function.name.starts_with("texscope_probe_") &&
            !is_one_of(function.name, "vprintf malloc free __assertfail"))
            return {{Rule::compile_error,
                     fmt::format("'{}' is declared, but not defined", demangled(function.name)),
                     "define it in this file, or in a header that it includes",
                     line_of(module, function.name).value_or(where)}};
    }
    if (program.request.checked) add_checks(module, program, control);
    const std::string text = final_ptx(module, program);

    control.on_stage("making machine code");
    CompilerOutput output = translate_for_cpu(text, control.stop);
    if (output.binary.empty()) {
        const std::size_t tab = output.messages.find('\t');
        if (tab == std::string::npos)
            throw SystemError("texscope-worker failed: " + std::string(trim(output.messages)));
        const std::string subject = output.messages.substr(0, tab);
        return {{Rule::compile_error,
                 fmt::format("the CPU device cannot run {}: {}",
                             subject.empty() ? "this kernel" : "'" + demangled(subject) + "'",
                             output.messages.substr(tab + 1)),
                 "choose a CUDA device for this kernel", line_of(module, subject).value_or(where)}};
    }
    program.binary = std::move(output.binary);
    describe_for_cpu(
        program.checked || program.request.maps_handles ? ptx::read_module(text) : module, program);
    return {};
}

}  // namespace

const ptx::Function& kernel_of(const ptx::Module& module) {
    // CUB brings an empty one.
    const auto kernel = std::ranges::find_if(module.functions, [](const ptx::Function& function) {
        return function.is_kernel &&
               !(function.name.starts_with("_ZN3cub") && contains(function.name, "11EmptyKernel"));
    });
    if (kernel == module.functions.end()) throw ptx::PtxError("the compiler made no kernel");
    return *kernel;
}

CpuKernel describe_cpu_kernel(const ptx::Module& module) {
    const ptx::Function& entry =
        *std::ranges::find(module.functions, true, &ptx::Function::is_kernel);
    CpuKernel kernel{ptx::lay_out_data(module)};
    for (const ptx::Variable& parameter : entry.parameters)
        kernel.argument_offsets.push_back(ptx::append_aligned(kernel.argument_bytes, parameter));
    kernel.most_threads = most_threads_of(entry);
    kernel.uses_heap = module.function("malloc") != nullptr || module.function("free") != nullptr;
    return kernel;
}

std::vector<Finding> build_from_ptx(const ptx::Module& given, Program& program,
                                    const CompileControl& control) {
    const ptx::Module module = ptx::with_references_as_handles(given);
    if (program.request.target.is_cpu()) return build_for_cpu(module, program, control);
    if (program.request.checked) add_checks(module, program, control);
    CompilerOutput output =
        program.checked
            ? link_with_checks(final_ptx(module, program), program.request.target, control.stop)
            : assemble_ptx(final_ptx(module, program), program.request.target, control.stop);
    if (output.binary.empty())
        return read_diagnostics(output.messages, program.files, program.signature.where);
    program.binary = std::move(output.binary);
    program.symbols = read_symbols(program.binary);
    return {};
}

}  // namespace texscope
