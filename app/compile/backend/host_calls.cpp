#include "compile/backend/host_calls.h"

#include <set>

#include "instrument/analysis/places.h"

namespace texscope {
namespace {

/// A call with no result is one such as __throw_out_of_range, which correct code never reaches.
bool uses_result_of_null_call(const ptx::Function& function) {
    std::set<std::string> null_registers;
    for (const ptx::Statement& statement : function.body) {
        const ptx::Instruction& instruction = statement.instruction;
        if (statement.is("call") && instruction.operands[0].kind == ptx::Operand::Kind::list &&
            null_registers.contains(instruction.callee()->text))
            return true;
        if (statement.is("mov") && instruction.operands.size() == 2 &&
            instruction.operands[1].bits() == 0)
            null_registers.insert(instruction.operands[0].text);
    }
    return false;
}

}  // namespace

std::optional<Finding> find_dropped_host_call(const ptx::Module& module) {
    std::vector<std::string> broken;
    for (const ptx::Function& function : module.functions) {
        if (function.name.starts_with("_Z") && contains(function.name, "St") &&
            uses_result_of_null_call(function))
            broken.push_back(function.name);
    }
    for (std::size_t next = 0; next < broken.size(); ++next) {
        for (const ptx::Function& caller : module.functions) {
            for (const ptx::Statement& statement : caller.body) {
                if (!statement.is("call") || statement.instruction.callee()->text != broken[next])
                    continue;
                Site site;
                instrument::place_site(module, statement.location, site);
                if (site.where.line > 0)
                    return Finding(Rule::compile_error,
                                   "a function of the standard library that is called here needs "
                                   "the host, and nvcc would silently drop the call",
                                   "use the function of that name in cuda::std, or write your own",
                                   site.where);
                number_in(broken, caller.name);
            }
        }
    }
    return std::nullopt;
}

}  // namespace texscope
