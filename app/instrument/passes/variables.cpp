#include "instrument/passes/checked_access.h"
#include "instrument/passes/passes.h"

namespace texscope::instrument {

void borrow_variables(const PassContext& context) {
    if (context.borrowed_variables.empty()) return;
    for (FunctionEdits& function : context.functions) {
        for (std::size_t i = 0; i < function.edits.size(); ++i) {
            Code code(function, function.edits[i].before);
            ptx::Instruction changed = function.flow.at(i);
            for (ptx::Operand& operand : changed.operands) {
                ptx::Operand::each_name(operand, [&](ptx::Operand& name) {
                    if (!context.borrowed_variables.contains(name.text)) return;
                    name = {ptx::Operand::Kind::name, address_of(context, code, name)};
                    function.edits[i].replacement.emplace();
                });
            }
            if (function.edits[i].replacement) function.edits[i].replacement = std::move(changed);
        }
    }
}

}  // namespace texscope::instrument
