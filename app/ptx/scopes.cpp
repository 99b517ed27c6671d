#include "ptx/scopes.h"

#include <fmt/format.h>

#include <set>

namespace texscope::ptx {
namespace {

struct Scope {
    std::string suffix;
    std::set<std::string, std::less<>> names;
    std::map<std::string, u64, std::less<>> register_ranges;
};

void rename(std::string& name, const std::vector<Scope>& scopes) {
    // A vector register's name may be followed by `.x`.
    const std::string_view stem = std::string_view(name).substr(0, name.find('.'));
    const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
    const std::optional<u64> number =
        Operand{Operand::Kind::number, std::string(stem.substr(digits))}.bits();
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
        if (scope->names.contains(stem)) return void(name.insert(stem.size(), scope->suffix));
        const auto range = scope->register_ranges.find(stem.substr(0, digits));
        if (number && range != scope->register_ranges.end() && *number < range->second)
            return void(name.insert(digits, scope->suffix));
    }
}

/// A label can be used before it is defined, so each block's are collected first.
std::map<std::size_t, Scope> scopes_with_labels(const std::vector<Statement>& body) {
    std::map<std::size_t, Scope> scopes;
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < body.size(); ++i) {
        if (body[i].text == "{") {
            open.push_back(i);
            scopes[i].suffix = fmt::format("_{}$", scopes.size());
        } else if (body[i].text == "}") {
            open.pop_back();
        } else if (body[i].kind == Statement::Kind::label && !open.empty()) {
            scopes[open.back()].names.insert(body[i].text);
        }
    }
    return scopes;
}

}  // namespace

void make_names_unique(Function& function) {
    std::map<std::size_t, Scope> unopened = scopes_with_labels(function.body);
    std::vector<Scope> scopes;
    for (std::size_t i = 0; i < function.body.size(); ++i) {
        Statement& statement = function.body[i];
        if (statement.text == "{") scopes.push_back(std::move(unopened[i]));
        if (statement.text == "}") scopes.pop_back();
        if (scopes.empty()) continue;
        if (statement.kind == Statement::Kind::label) rename(statement.text, scopes);
        if (statement.kind == Statement::Kind::declaration) {
            Variable& declared = statement.declared;
            if (declared.registers)
                scopes.back().register_ranges[declared.name] = *declared.registers;
            if (!declared.registers) scopes.back().names.insert(declared.name);
            declared.name += scopes.back().suffix;
        }
        if (statement.instruction.guard) rename(statement.instruction.guard->text, scopes);
        for (Operand& operand : statement.instruction.operands)
            Operand::each_name(operand, [&](Operand& name) { rename(name.text, scopes); });
    }
}

}  // namespace texscope::ptx
