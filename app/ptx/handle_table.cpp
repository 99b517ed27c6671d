#include "ptx/handle_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace texscope::ptx {
namespace {

constexpr u64 half_table_bytes = handle_places * sizeof(HandleEntry);

/// Null for any other statement, and for a texture reference.
Operand* handle_operand(const Module& module, Statement& statement) {
    if (!statement.is("tex tld4 txq suld sust sured suq")) return nullptr;
    std::vector<Operand>& operands = statement.instruction.operands;
    const auto address = std::ranges::find(operands, Operand::Kind::address, &Operand::kind);
    if (address == operands.end() || module.variable(address->parts[0].text) != nullptr)
        return nullptr;
    return address->parts.data();
}

/// Leaves the handle in the register `name` + "2".
std::string look_up(const std::string& name, const std::string& handle, bool is_surface) {
    return fmt::format(
        "\t.reg .b64 {0}<3>;\n\t.reg .pred {0}found;\n"
        "\tand.b64 {0}0, {1}, {2};\n\tmov.u64 {0}1, {3};\n\tmad.lo.u64 {0}0, {0}0, {4}, {0}1;\n"
        "\tld.global.v2.u64 {{{0}1, {0}2}}, [{0}0+{5}];\n"
        "\tsetp.eq.u64 {0}found, {0}1, {1};\n\tselp.b64 {0}2, {0}2, 0, {0}found;\n",
        name, handle, handle_places - 1, handle_table_name, sizeof(HandleEntry),
        is_surface ? half_table_bytes : 0);
}

}  // namespace

Module with_handle_table(Module module) {
    int count = 0;
    for (Function& function : module.functions) {
        std::vector<Statement> body;
        for (Statement& statement : function.body) {
            if (Operand* const handle = handle_operand(module, statement)) {
                const std::string name = fmt::format("%texscope_handle_{}_", count++);
                body.push_back({.text = look_up(name, to_string(*handle),
                                                statement.instruction.opcode.starts_with("su"))});
                *handle = {Operand::Kind::name, name + "2"};
            }
            body.push_back(std::move(statement));
        }
        function.body = std::move(body);
    }
    if (count > 0)
        module.variables.push_back({.qualifiers = ".visible .global .align 16 .b8",
                                    .space = "global",
                                    .type = "b8",
                                    .name = std::string(handle_table_name),
                                    .dimensions = {2 * half_table_bytes},
                                    .bytes = 2 * half_table_bytes});
    return module;
}

}  // namespace texscope::ptx
