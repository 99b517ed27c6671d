#include "export/modules.h"

#include <fmt/format.h>

#include "core/error.h"
#include "export/literals.h"

namespace texscope {
namespace {

/// All that a pass's code depends on, but for the choice of kernel.
CompileRequest build_of(const ExportedPass& pass) {
    CompileRequest request = pass.program().request;
    request.kernel.entry.clear();
    if (!pass.signature().usage.follows_format) request.format_defines.clear();
    return request;
}

std::vector<ModuleRequest> group_passes(const ExportSetup& setup, CudaApi api) {
    std::vector<ModuleRequest> groups;
    for (const ExportedPass* pass : setup.enabled_passes()) {
        auto group = std::ranges::find(groups, build_of(*pass), [](const ModuleRequest& other) {
            return build_of(*other.passes[0]);
        });
        if (group == groups.end()) group = groups.insert(group, {{}, api});
        group->passes.push_back(pass);
    }
    return groups;
}

const std::string& source_of(const ExportedModule& module) {
    return module.request.passes[0]->chosen.kernel.source;
}

/// Modules whose text is the same include one file.
void name_kernel_files(std::vector<ExportedModule>& modules) {
    std::map<std::string, std::string> names;
    std::set<std::string> taken;
    for (const ExportedModule& module : modules) {
        if (names.contains(module.source.text())) continue;
        const std::string stem = module.source.is_own_text()
                                     ? std::filesystem::path(source_of(module)).stem().string()
                                     : module.request.passes[0]->name;
        names[module.source.text()] = fresh_identifier("kernel_" + lower_case(stem), taken);
    }
    for (ExportedModule& module : modules)
        module.kernel_file = (names.size() == 1 ? "kernel" : names[module.source.text()]) + ".cu";
}

/// The module's own copy of a variable of another module; null if none of its kernels uses one.
const Symbol* counterpart(const ExportedModule& module, const Symbol& variable) {
    for (const ExportedPass* pass : module.request.passes) {
        const Symbol* const own = pass->program().variable(variable.readable);
        if (own != nullptr && own->size == variable.size) return own;
    }
    return nullptr;
}

void list_variables(std::vector<ExportedModule>& modules) {
    std::set<std::string> taken;
    const auto add = [&](ExportedModule& module, const Symbol* variable) {
        if (module.variables.contains(variable->readable)) return;
        const std::string owner = modules.size() > 1 ? "_in_" + module.name : "";
        module.variables[variable->readable] = {
            variable,
            fresh_identifier("symbol_" + name_in_source({}, variable->readable) + owner, taken)};
    };
    for (ExportedModule& module : modules) {
        for (const ExportedPass* pass : module.request.passes) {
            for (const std::size_t slot : bound_variables(*pass))
                add(module, pass->program().variable(pass->signature().slots[slot].variable));
            for (const VariableCopy& copy : copies_after(*pass, modules)) {
                const Symbol* const variable = pass->program().variable(copy.name);
                if (is_function_static(*variable))
                    throw UsageError(fmt::format(
                        "cannot export the static variable {}: {} and {} share it, but are built "
                        "with different formats or macros; declare it __device__, outside the "
                        "function",
                        copy.name, pass->chosen.title(),
                        copy.to->request.passes[0]->chosen.title()));
                add(module, variable);
                ExportedModule& other = modules[copy.to - modules.data()];
                add(other, counterpart(other, *variable));
            }
        }
    }
}

}  // namespace

bool ExportedModule::has(const ExportedPass& pass) const {
    return std::ranges::count(request.passes, &pass) > 0;
}

std::vector<ExportedModule> make_modules(const ExportSetup& setup, CudaApi api) {
    std::vector<ModuleRequest> groups = group_passes(setup, api);
    std::vector<ExportedModule> modules;
    for (ModuleRequest& group : groups) {
        const std::string name = groups.size() > 1 ? "module_" + group.passes[0]->name : "module";
        // The driver API loads each module by itself, and nothing links them.
        if (groups.size() > 1 && api != CudaApi::driver) group.scope = name;
        modules.push_back({name, group, KernelSource(group)});
    }
    name_kernel_files(modules);
    list_variables(modules);
    return modules;
}

std::string module_text(const ExportedModule& module) {
    const bool is_driver = module.request.api == CudaApi::driver;
    std::string text = module.source.module_around(module.kernel_file);
    text += is_driver ? "\n// Naming a kernel instantiates it, if it is a template.\n"
                      : "\n// For main.cpp.\n";
    const auto define = [&](const std::string& identifier, const std::string& name) {
        text += fmt::format("extern const void* const {} = (const void*)&{};\n", identifier,
                            name_in_source(module.request.scope, name));
    };
    for (const ExportedPass* pass : module.request.passes)
        define("exported_" + pass->name, pass->signature().entry);
    if (is_driver) return text;
    for (const auto& [name, variable] : module.variables) define(variable.identifier, name);
    return text;
}

std::vector<std::size_t> bound_variables(const ExportedPass& pass) {
    const Signature& signature = pass.signature();
    std::set<std::size_t> slots;
    for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
        const std::size_t slot = signature.parameters[i].slot;
        if (slot >= signature.argument_count && pass.plan.bindings[i].role != Role::none &&
            !signature.slots[slot].initial.empty())
            slots.insert(slot);
    }
    return {slots.begin(), slots.end()};
}

std::vector<VariableCopy> copies_after(const ExportedPass& pass,
                                       std::span<const ExportedModule> modules) {
    const ExportedModule& own = module_of(pass, modules);
    std::vector<VariableCopy> copies;
    for (const Symbol* variable : pass.program().mutable_variables()) {
        for (const ExportedModule& other : modules) {
            if (&other != &own && source_of(other) == source_of(own) &&
                own.source.can_change(*variable) && counterpart(other, *variable) != nullptr)
                copies.push_back({variable->readable, &other});
        }
    }
    return copies;
}

const ExportedModule& module_of(const ExportedPass& pass, std::span<const ExportedModule> modules) {
    return *std::ranges::find_if(modules,
                                 [&](const ExportedModule& module) { return module.has(pass); });
}

}  // namespace texscope
