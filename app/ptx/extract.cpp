#include "ptx/extract.h"

#include <unordered_map>
#include <unordered_set>

namespace texscope::ptx {

Module extract(const Module& module, const std::vector<std::string>& names) {
    std::unordered_map<std::string_view, const Function*> functions;
    std::unordered_map<std::string_view, const Variable*> variables;
    for (const Function& function : module.functions) functions[function.name] = &function;
    for (const Variable& variable : module.variables) variables[variable.name] = &variable;

    std::unordered_set<std::string> needed;
    std::vector<std::string> unvisited;
    const auto need = [&](const std::vector<std::string>& more) {
        for (const std::string& name : more) {
            if ((functions.contains(name) || variables.contains(name)) &&
                needed.insert(name).second)
                unvisited.push_back(name);
        }
    };
    for (need(names); !unvisited.empty();) {
        const std::string name = std::move(unvisited.back());
        unvisited.pop_back();
        if (variables.contains(name)) {
            need(variables[name]->mentions);
            continue;
        }
        for (const Statement& statement : functions[name]->body) {
            need(statement.instruction.read_names());
            need(statement.declared.mentions);
        }
    }

    Module part{module.version, module.target,    module.is_debug, {}, {},
                module.files,   module.locations, module.strings};
    for (const Variable& variable : module.variables) {
        if (needed.contains(variable.name)) part.variables.push_back(variable);
    }
    for (const Function& function : module.functions) {
        if (needed.contains(function.name)) part.functions.push_back(function);
    }
    return part;
}

}  // namespace texscope::ptx
