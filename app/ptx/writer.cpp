#include <fmt/format.h>

#include "ptx/module.h"

namespace texscope::ptx {
namespace {

template <class Item, class Write>
std::string joined(const std::vector<Item>& items, std::string_view separator, const Write& write) {
    std::string text;
    for (const Item& item : items)
        text.append(&item == items.data() ? "" : separator).append(write(item));
    return text;
}

std::string operands_text(const std::vector<Operand>& operands, std::string_view separator = ", ") {
    return joined(operands, separator, [](const Operand& operand) { return to_string(operand); });
}

std::string declaration_text(const Variable& variable) {
    std::string text = variable.qualifiers + " " + variable.name;
    if (variable.registers) text += fmt::format("<{}>", *variable.registers);
    for (const u64 side : variable.dimensions) text += side == 0 ? "[]" : fmt::format("[{}]", side);
    return variable.initializer.empty() ? text : text + " = " + variable.initializer;
}

std::string head_text(const Function& function) {
    std::string text = function.linkage + (function.is_kernel ? " .entry " : " .func ");
    if (!function.results.empty())
        text += "(" + joined(function.results, ", ", declaration_text) + ") ";
    return text + function.name + "(" + joined(function.parameters, ", ", declaration_text) + ")" +
           function.attributes;
}

std::string statement_text(const Statement& statement) {
    switch (statement.kind) {
        case Statement::Kind::instruction: return "\t" + to_string(statement.instruction);
        case Statement::Kind::label: return statement.text + ":";
        case Statement::Kind::declaration: return "\t" + declaration_text(statement.declared) + ";";
        default: return statement.text;
    }
}

}  // namespace

std::string to_string(const Operand& operand) {
    switch (operand.kind) {
        case Operand::Kind::vector: return "{" + operands_text(operand.parts) + "}";
        case Operand::Kind::address: return "[" + operands_text(operand.parts) + "]";
        case Operand::Kind::list: return "(" + operands_text(operand.parts) + ")";
        case Operand::Kind::pair: return operands_text(operand.parts, "|");
        default:
            return (operand.is_negated ? "!" : "") + operand.text +
                   (operand.offset != 0 ? fmt::format("+{}", operand.offset) : "");
    }
}

std::string to_string(const Instruction& instruction) {
    std::string text = instruction.guard ? "@" + to_string(*instruction.guard) + " " : "";
    text += instruction.opcode;
    for (const std::string& modifier : instruction.modifiers) text += "." + modifier;
    if (!instruction.operands.empty()) text += " " + operands_text(instruction.operands);
    return text + ";";
}

std::string write_module(const Module& module) {
    std::string text =
        fmt::format(".version {}\n.target {}\n.address_size 64\n", module.version, module.target);
    // Functions are declared first, as initializers and other functions may name them.
    for (const Function& function : module.functions) {
        if (!function.is_kernel || !function.is_defined) text += head_text(function) + ";\n";
    }
    for (const Variable& variable : module.variables) text += declaration_text(variable) + ";\n";
    for (const Function& function : module.functions) {
        if (function.is_defined)
            text += head_text(function) + "\n{\n" + joined(function.body, "\n", statement_text) +
                    "\n}\n";
    }
    return text;
}

}  // namespace texscope::ptx
