#include <algorithm>

#include <regex>
#include "instrument/analysis/places.h"
#include "instrument/analysis/sites.h"
#include "instrument/passes/passes.h"
#include "platform/embedded.h"
#include "ptx/extract.h"

namespace texscope::instrument {
namespace {

using ptx::PtxError;

/// They may leave fewer registers than the bodies of the checks need.
std::string without_register_limits(const std::string& attributes) {
    static const std::regex limit(R"(\.(maxnreg|minnctapersm|maxnctapersm)\s+\w+)");
    return std::regex_replace(attributes, limit, "");
}

/// An address of code means something only in the module that has it.
void require_no_code_addresses(const ptx::Module& module) {
    for (const ptx::Function& function : module.functions) {
        for (const ptx::Statement& statement : function.body) {
            const ptx::Operand* const callee = statement.instruction.callee();
            const bool takes_address =
                statement.is("mov") &&
                module.function(statement.instruction.operands.back().text) != nullptr;
            if (takes_address || (callee != nullptr && module.function(callee->text) == nullptr))
                throw PtxError("it uses function pointers or virtual functions");
        }
    }
    for (const ptx::Variable& variable : module.variables) {
        if (std::any_of(variable.mentions.begin(), variable.mentions.end(),
                        [&](const std::string& name) { return module.function(name) != nullptr; }))
            throw PtxError("it uses function pointers or virtual functions");
    }
}

void require_self_contained(const ptx::Module& module) {
    for (const ptx::Function& function : module.functions) {
        if (!function.is_defined &&
            !ptx::is_among(function.name, "vprintf malloc free __assertfail"))
            throw PtxError(
                fmt::format("it calls {}, which is not in its module", plain_name(function.name)));
    }
    for (const ptx::Variable& variable : module.variables) {
        if (variable.type.ends_with("ref") || variable.space == "tex")
            throw PtxError("it uses a sampler reference, or a texture reference of another module");
        if (variable.is_extern() && variable.space != "shared")
            throw PtxError(
                fmt::format("it uses {}, which is not in its module", plain_name(variable.name)));
    }
}

/// String literals and the math library's tables, which nothing writes.
bool is_compilers_own(const ptx::Variable& variable) {
    return !variable.initializer.empty() && variable.mentions.empty() &&
           (variable.name.starts_with('$') || variable.name.starts_with("__"));
}

struct Variables {
    std::set<std::string> kept_private;
    std::map<std::string, u32> borrowed;
};

Variables sort_variables(ptx::Module& module, const InstrumentOptions& options, Origins& origins,
                         CheckedKernel& kernel) {
    Variables sorted;
    for (ptx::Variable& variable : module.variables) {
        if (variable.space == "global" && is_compilers_own(variable)) {
            sorted.kept_private.insert(variable.name);
        } else if (!options.original_has || variable.space == "shared" ||
                   is_compilers_own(variable)) {
            continue;
        } else if (!options.original_has(variable.name)) {
            throw PtxError(
                fmt::format("the driver does not tell where {} is", plain_name(variable.name)));
        } else if (variable.space == "const") {
            kernel.copied_constants.push_back(variable.name);
            variable.initializer.clear();
        } else {
            sorted.borrowed[variable.name] = origins.root_of_variable(variable);
        }
    }
    return sorted;
}

void declare_runtime(ptx::Module& module, const std::set<std::string>& bodies, std::size_t roots) {
    ptx::Variable& state = module.variables.emplace_back(
        ptx::Variable{".visible .const .align 16 .b8", "const", "b8", "texscope_state"});
    state.dimensions = {sizeof(CheckState) + roots * sizeof(RootRecord)};
    if (bodies.empty()) return;
    static const ptx::Module& runtime = *new ptx::Module(ptx::read_module(runtime_ptx()));
    for (const ptx::Function& body : runtime.functions) {
        if (bodies.contains(body.name))
            module.functions.push_back(
                {".extern", false, body.name, body.results, body.parameters});
    }
}

/// A function that is given a pointer into one can then name it, and so test its bounds.
void hoist_shared_variables(ptx::Module& module) {
    for (ptx::Function& function : module.functions) {
        std::erase_if(function.body, [&](const ptx::Statement& statement) {
            const ptx::Variable& variable = statement.declared;
            const bool is_hoisted = variable.space == "shared" &&
                                    variable.name.starts_with("_ZZ") &&
                                    module.variable(variable.name) == nullptr;
            if (is_hoisted) module.variables.push_back(variable);
            return is_hoisted;
        });
    }
}

ptx::Module prepared_part(const ptx::Module& whole, const std::string& name,
                          const InstrumentOptions& options) {
    const ptx::Function* const entry = whole.function(name);
    if (entry == nullptr || !entry->is_kernel || !entry->is_defined)
        throw PtxError("its PTX was not found");
    std::vector<std::string> wanted{name};
    for (const ptx::Variable& variable : whole.variables) {
        if (!options.original_has) wanted.push_back(variable.name);
    }
    ptx::Module module = ptx::extract(whole, wanted);
    if (options.original_has) require_no_code_addresses(module);
    require_self_contained(module);
    clone_library_calls(module);
    module = ptx::extract(module, wanted);
    hoist_shared_variables(module);
    for (ptx::Function& function : module.functions) {
        // Running off the end returns too, and the passes look for the instruction.
        if (function.is_defined && function.is_kernel &&
            (function.body.empty() || !function.body.back().is("ret") ||
             function.body.back().instruction.guard))
            function.body.push_back({ptx::Statement::Kind::instruction, {{}, "ret"}});
        group_loads(function);
    }
    return module;
}

}  // namespace

CheckedKernel instrument_kernel(const ptx::Module& whole, const std::string& name,
                                const InstrumentOptions& options) {
    ptx::Module module = prepared_part(whole, name, options);
    const std::vector<Dataflow> flows(module.functions.begin(), module.functions.end());
    Origins origins(module, flows);
    CheckedKernel kernel{name, {}, find_kernel_traits(module, flows)};
    const Variables variables = sort_variables(module, options, origins, kernel);
    find_sites(module, flows, origins, variables.kept_private, kernel);
    kernel.roots = origins.roots();

    std::vector<FunctionEdits> edits(flows.begin(), flows.end());
    const PassContext context{module, kernel, options, edits, variables.borrowed};
    for (const auto pass :
         {check_pointers, check_images, check_control_flow, track_non_finite_reads, record_history,
          borrow_variables, separate_bit_tests, keep_contraction})
        pass(context);

    std::set<std::string> bodies;
    for (std::size_t i = 0; i < edits.size(); ++i) {
        ptx::Function& function = module.functions[i];
        if (!function.is_defined) continue;
        function.body = edits[i].apply();
        if (options.declares_bodies) bodies.insert(edits[i].called.begin(), edits[i].called.end());
        if (function.name != name) continue;
        for (const ptx::Variable& parameter : function.parameters)
            kernel.parameter_bytes.push_back(parameter.bytes);
        function.attributes = without_register_limits(function.attributes);
    }
    std::erase_if(module.variables, [&](const ptx::Variable& variable) {
        return variables.borrowed.contains(variable.name);
    });
    declare_runtime(module, bodies, kernel.roots.size());
    kernel.ptx = ptx::write_module(module);
    return kernel;
}

ptx::Module with_explicit_fma(ptx::Module module) {
    if (module.is_debug) return module;
    for (ptx::Function& function : module.functions) {
        const Dataflow flow(function);
        FunctionEdits edits(flow, "%texscope_fused_");
        contract_all(edits);
        function.body = edits.apply();
    }
    // The passes add text, which has to be read to become instructions.
    return ptx::read_module(ptx::write_module(module));
}

std::string runtime_ptx(std::string_view file) {
    std::string text(embedded_contents(embedded_check_runtime(), file));
    const std::size_t version = text.find("\n.version ");
    if (version == std::string::npos)
        throw PtxError("this texscope was built without the CUDA Toolkit");
    // It needs nothing newer, and a driver or an assembler refuses a version beyond its own.
    const std::size_t length = text.find('\n', version + 1) - version;
    text.replace(version, length, "\n.version 7.8");
    // But for this hint.
    for (std::size_t at = 0;
         (at = text.find(".pragma \"used_bytes_mask", at)) != std::string::npos;)
        text.erase(at, text.find(';', at) + 1 - at);
    return text;
}

}  // namespace texscope::instrument
