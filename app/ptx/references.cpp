#include "ptx/references.h"

#include <fmt/format.h>

#include <set>

namespace texscope::ptx {

Module with_references_as_handles(Module module) {
    std::set<std::string> references;
    for (Variable& variable : module.variables) {
        // One with a sampler in its initializer is OpenCL's kind.
        if (!is_among(variable.type, "texref surfref") || variable.space != "global" ||
            variable.is_extern() || !variable.initializer.empty())
            continue;
        references.insert(variable.name);
        variable = {.qualifiers = ".visible .const .align 8 .u64",
                    .space = "const",
                    .type = "u64",
                    .name = variable.name,
                    .bytes = sizeof(u64),
                    .reference = variable.type};
    }
    if (references.empty()) return module;
    int count = 0;
    for (Function& function : module.functions) {
        std::vector<Statement> body;
        for (Statement& statement : function.body) {
            const auto load_first = [&](Operand& name) {
                if (!references.contains(name.text)) return;
                const Operand handle{.text = fmt::format("%texscope_reference_{}_", count++)};
                const Operand constant{.kind = Operand::Kind::address, .parts = {name}};
                body.push_back({.kind = Statement::Kind::declaration,
                                .declared = {.qualifiers = ".reg .b64",
                                             .space = "reg",
                                             .type = "b64",
                                             .name = handle.text,
                                             .bytes = sizeof(u64)}});
                body.push_back({.kind = Statement::Kind::instruction,
                                .instruction = {{}, "ld", {"const", "u64"}, {handle, constant}},
                                .location = statement.location});
                name = handle;
            };
            for (Operand& operand : statement.instruction.operands)
                Operand::each_name(operand, load_first);
            body.push_back(std::move(statement));
        }
        function.body = std::move(body);
    }
    return module;
}

}  // namespace texscope::ptx
