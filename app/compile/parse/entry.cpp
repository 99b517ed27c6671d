#include "compile/parse/entry.h"

#include <fmt/format.h>

namespace texscope {
namespace {

/// The arguments of the file's first launch or explicit instantiation of the template.
std::optional<Tokens> arguments_used_in_file(const std::vector<Declaration>& declarations,
                                             const Declaration& kernel) {
    for (const Declaration& user : declarations) {
        // Inside another template, the arguments could be that template's own parameters.
        if (user.is_template) continue;
        for (std::size_t i = 0; i < user.tokens.size(); ++i) {
            if (user.tokens[i] == kernel.name() && text_at(user.tokens, i + 1) == "<")
                return inside_group(user.tokens, i + 1);
        }
    }
    return std::nullopt;
}

bool has_all_defaults(const Declaration& kernel) {
    const std::vector<Tokens> parameters = split_at_commas(kernel.template_parameters, true);
    return std::all_of(parameters.begin(), parameters.end(),
                       [](Tokens parameter) { return mentions(parameter, "="); });
}

}  // namespace

std::string visible_name(const Declaration& kernel) {
    Declaration named = kernel;
    std::erase_if(named.scope,
                  [](const std::string& level) { return level.starts_with("inline"); });
    return named.qualified(kernel.name());
}

std::vector<const Declaration*> kernels_of(const std::vector<Declaration>& declarations) {
    std::vector<const Declaration*> kernels;
    for (const Declaration& declaration : declarations) {
        const bool specialization =
            declaration.is_template && declaration.template_parameters.empty();
        if (declaration.is_kernel() && declaration.has_body && !specialization)
            kernels.push_back(&declaration);
    }
    return kernels;
}

ChosenEntry choose_entry(const TokenizedSource& source,
                         const std::vector<Declaration>& declarations, std::string_view wanted,
                         Tokens given_arguments, const std::string& file,
                         std::vector<Finding>& findings) {
    const std::vector<const Declaration*> kernels = kernels_of(declarations);
    const std::string_view name = trim(wanted.substr(0, wanted.find('<')));
    std::vector<std::string_view> names;
    ChosenEntry chosen;
    for (const Declaration* kernel : kernels) {
        names.push_back(kernel->name());
        const bool matches =
            name.empty() || ("::" + visible_name(*kernel)).ends_with(fmt::format("::{}", name));
        if (matches && chosen.kernel == nullptr) chosen.kernel = kernel;
    }
    if (chosen.kernel == nullptr) {
        findings.emplace_back(Rule::compile_error,
                              name.empty() ? "the file defines no __global__ function"
                                           : fmt::format("the file has no kernel named '{}'", name),
                              names.empty()
                                  ? "if the kernel is behind #if, define what it asks for with -D"
                                  : fmt::format("its kernels are {}", fmt::join(names, ", ")),
                              SourceLine{file, 0});
        return {};
    }
    const Declaration& kernel = *chosen.kernel;
    const SourceLine place = source.place(kernel.head.back());
    if (name.empty() && kernels.size() > 1) {
        findings.emplace_back(Rule::binding_guessed,
                              fmt::format("running {}, the first of the kernels {}", kernel.name(),
                                          fmt::join(names, ", ")),
                              "choose another with FILE:ENTRY", place);
    }
    chosen.expression = visible_name(kernel);
    if (!kernel.is_template && given_arguments.empty()) return chosen;

    const std::optional<Tokens> used = arguments_used_in_file(declarations, kernel);
    if (!given_arguments.empty()) {
        chosen.template_arguments = inside_group(given_arguments, 0);
    } else if (used) {
        chosen.template_arguments = *used;
        findings.emplace_back(
            Rule::binding_guessed,
            fmt::format("instantiating {}<{}>, as the file does", kernel.name(), spelled(*used)),
            fmt::format("give other template arguments with FILE:{}<...>", kernel.name()), place);
    } else if (!has_all_defaults(kernel)) {
        findings.emplace_back(Rule::compile_error,
                              fmt::format("{} is a template of <{}>, and needs its arguments",
                                          kernel.name(), spelled(kernel.template_parameters)),
                              fmt::format("give them with FILE:{}<...>", kernel.name()), place);
        return {};
    }
    chosen.expression += fmt::format("<{}>", spelled(chosen.template_arguments));
    return chosen;
}

}  // namespace texscope
