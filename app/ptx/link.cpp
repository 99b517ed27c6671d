#include "ptx/link.h"

#include <algorithm>
#include <regex>

namespace texscope::ptx {
namespace {

bool is_private(std::string_view linkage) {
    return !linkage.starts_with(".visible") && !linkage.starts_with(".extern") &&
           !linkage.starts_with(".weak") && !linkage.starts_with(".common");
}

void rename_in(Module& module, const std::string& from, const std::string& to) {
    const auto rename = [&](std::string& name) { name = name == from ? to : name; };
    const std::regex word("(^|[^\\w$])" + std::regex_replace(from, std::regex("\\$"), "\\$$") +
                          "(?![\\w$])");
    for (Variable& variable : module.variables) {
        rename(variable.name);
        if (std::ranges::count(variable.mentions, from) == 0) continue;
        std::ranges::for_each(variable.mentions, rename);
        variable.initializer = std::regex_replace(
            variable.initializer, word, "$01" + std::regex_replace(to, std::regex("\\$"), "$$$$"));
    }
    for (Function& function : module.functions) {
        rename(function.name);
        for (Statement& statement : function.body) {
            for (Operand& operand : statement.instruction.operands)
                Operand::each_name(operand, [&](Operand& name) { rename(name.text); });
        }
    }
}

void separate_private_names(Module& part, const Module& whole, std::size_t number) {
    std::vector<std::string> names;
    for (const Variable& variable : part.variables) {
        if (is_private(variable.qualifiers)) names.push_back(variable.name);
    }
    for (const Function& function : part.functions) {
        if (is_private(function.linkage)) names.push_back(function.name);
    }
    for (const std::string& name : names) {
        if (whole.variable(name) != nullptr || whole.function(name) != nullptr)
            rename_in(part, name, name + "_" + std::to_string(number));
    }
}

void append_locations(Module& part, Module& whole, std::size_t number) {
    const int files = whole.files.empty() ? 0 : whole.files.rbegin()->first;
    const auto locations = static_cast<u32>(whole.locations.size());
    const auto own = [number](const std::string& label) {
        return label.empty() ? label : label + "_" + std::to_string(number);
    };
    for (const auto& [file, name] : part.files) whole.files[file + files] = name;
    for (const auto& [label, text] : part.strings) whole.strings[own(label)] = text;
    for (const Location& at : part.locations)
        whole.locations.push_back(
            {at.file + files, at.line, own(at.function_label),
             at.inlined_at ? std::optional(*at.inlined_at + locations) : std::nullopt});
    for (Function& function : part.functions) {
        for (Statement& statement : function.body) {
            if (statement.location) *statement.location += locations;
        }
    }
}

template <class Item, class IsWeaker>
void merge_by_name(std::vector<Item>& items, std::vector<Item>& into, IsWeaker is_weaker) {
    for (Item& item : items) {
        const auto known = std::ranges::find(into, item.name, &Item::name);
        if (known == into.end()) {
            into.push_back(std::move(item));
        } else if (is_weaker(*known, item)) {
            *known = std::move(item);
        }
    }
}

}  // namespace

Module link(std::vector<Module> modules) {
    Module whole = std::move(modules.at(0));
    for (std::size_t number = 1; number < modules.size(); ++number) {
        Module& part = modules[number];
        separate_private_names(part, whole, number);
        append_locations(part, whole, number);
        merge_by_name(
            part.variables, whole.variables,
            [](const Variable& known, const Variable& /*other*/) { return known.is_extern(); });
        merge_by_name(
            part.functions, whole.functions, [](const Function& known, const Function& other) {
                return other.is_defined && (!known.is_defined ||
                                            (known.linkage == ".weak" && other.linkage != ".weak"));
            });
    }
    return whole;
}

}  // namespace texscope::ptx
