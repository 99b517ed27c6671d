#include "trace/recording/kernel_source.h"

#include <cctype>

#include "compile/preprocess/directives.h"
#include "trace/capture/symbol.h"

namespace texscope::trace {
namespace {

constexpr std::size_t npos = std::string::npos;

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

int line_at(std::string_view text, std::size_t offset) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

KernelParameter parameter_from(std::string_view declaration) {
    declaration = trim(declaration.substr(0, declaration.find('=')));
    const bool is_array = declaration.ends_with(']');
    declaration = trim(declaration.substr(0, declaration.find('[')));
    std::size_t start = declaration.size();
    while (start > 0 && is_word_letter(declaration[start - 1])) --start;
    const std::string_view name = declaration.substr(start);
    const std::string_view type = trim(declaration.substr(0, start));
    if (type.empty() || type == "const" || type.ends_with(':') ||
        is_one_of(name, "int long short char float double const __restrict__"))
        return {"", std::string(declaration), ""};
    return {"", std::string(type) + (is_array ? "*" : ""), std::string(name)};
}

bool fits(const KernelDefinition& definition, const std::vector<std::string>& types) {
    if (definition.parameters.size() != types.size()) return false;
    for (std::size_t i = 0; i < types.size(); ++i) {
        const ParsedType declared = parse_type(definition.parameters[i].declared_type);
        const ParsedType real = parse_type(types[i]);
        if (declared.element && (!real.element || declared.is_pointer != real.is_pointer ||
                                 texel_code(*declared.element) != texel_code(*real.element)))
            return false;
    }
    return true;
}

}  // namespace

std::optional<KernelDefinition> find_definition(std::string_view source,
                                                const std::string& symbol) {
    const Demangled demangled = demangle_kernel(symbol);
    const std::string_view name = bare_name(demangled.name);
    const std::string text = without_comments(source);
    std::vector<KernelDefinition> found;
    for (std::size_t at = 0; !name.empty() && (at = text.find("__global__", at)) != npos; ++at) {
        const std::size_t body = text.find_first_of("{;", at);
        if (body == npos || text[body] == ';') continue;
        const std::string_view head = std::string_view(text).substr(at, body - at);
        for (std::size_t start = 0; (start = head.find(name, start + 1)) != npos;) {
            const std::size_t open = head.find_first_not_of(" \t\n", start + name.size());
            const std::size_t close = head.rfind(')');
            if (is_word_letter(head[start - 1]) || open == npos || head[open] != '(' ||
                close == npos || close < open)
                continue;
            KernelDefinition definition{line_at(text, at + start)};
            for (const std::string& declaration :
                 split_parameters(head.substr(open + 1, close - open - 1)))
                definition.parameters.push_back(parameter_from(declaration));
            if (!symbol.starts_with("_Z") || fits(definition, demangled.parameter_types))
                found.push_back(std::move(definition));
            break;
        }
    }
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

std::optional<KernelDefinition> find_python_definition(std::string_view script,
                                                       const std::string& symbol) {
    const Demangled demangled = demangle_kernel(symbol);
    const std::string head = "def " + std::string(bare_name(demangled.name)) + "(";
    const std::size_t at = script.find(head);
    if (at == npos || script.find(head, at + 1) != npos) return std::nullopt;
    KernelDefinition definition{line_at(script, at)};
    const std::string_view rest = script.substr(at + head.size());
    const std::vector<std::string> declared = split_parameters(rest.substr(0, rest.find(')')));
    for (const NumbaParameter& parameter : demangled.from_numba) {
        const std::string_view name = parameter.argument < declared.size()
                                          ? std::string_view(declared[parameter.argument])
                                          : "";
        const std::size_t length = std::ranges::find_if_not(name, is_word_letter) - name.begin();
        if (length == 0) return KernelDefinition{definition.line};
        definition.parameters.push_back(
            {"", parameter.type, std::string(name.substr(0, length)) + parameter.part});
    }
    return definition;
}

std::string gl_function_on_line(std::string_view source, int line) {
    const std::vector<std::string_view> lines = split(source, '\n');
    const std::string text =
        line >= 1 && line <= std::ssize(lines) ? without_comments(lines[line - 1]) : "";
    for (std::size_t at = 0; (at = text.find("gl", at)) != npos; ++at) {
        const std::string name(&text[at],
                               std::find_if_not(&text[at], &text[text.size()], is_word_letter));
        if ((at == 0 || !is_word_letter(text[at - 1])) &&
            std::isupper(static_cast<unsigned char>(text[at + 2])) != 0)
            return name;
    }
    return {};
}

std::vector<std::string> local_includes(std::string_view source) {
    std::vector<std::string> names;
    for (const Directive& directive : read_directives(source)) {
        if (directive.name == "include" && directive.rest.starts_with('"'))
            names.push_back(header_name_in(directive.rest));
    }
    return names;
}

}  // namespace texscope::trace
