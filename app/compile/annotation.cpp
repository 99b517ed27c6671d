#include "compile/annotation.h"

#include "core/text.h"

namespace texscope {
namespace {

bool take(std::string_view& rest, std::string_view prefix) {
    if (!lower_case(trim(rest)).starts_with(prefix)) return false;
    rest = trim(rest).substr(prefix.size());
    return true;
}

std::optional<double> take_number(std::string_view& rest) {
    const std::string_view text = trim(rest);
    std::string_view word =
        text.substr(0, std::min(text.find_first_of(" \t,;:])="), text.find("..")));
    if (word == "true" || word == "false") {
        rest = text.substr(word.size());
        return word == "true" ? 1 : 0;
    }
    const std::optional<double> number = parse_number(word);
    if (number) rest = text.substr(word.size());
    return number;
}

bool take_range(std::string_view& text, Annotation& annotation) {
    std::string_view rest = text;
    if (take(rest, "range")) take(rest, ":");
    const bool bracketed = take(rest, "[");
    const std::optional<double> low = take_number(rest);
    if (!low || !(take(rest, "..") || take(rest, "to") || (bracketed && take(rest, ","))))
        return false;
    const std::optional<double> high = take_number(rest);
    if (!high || !(*low < *high) || (bracketed && !take(rest, "]"))) return false;
    annotation.range = {*low, *high};
    text = rest;
    return true;
}

bool take_preset(std::string_view& text, Annotation& annotation) {
    std::string_view rest = text;
    const bool named = take(rest, "default");
    if (named) take(rest, ":");
    if (!take(rest, "=") && !named) return false;
    while (const std::optional<double> number = take_number(rest)) {
        annotation.preset.push_back(*number);
        text = rest;
        if (!take(rest, ",")) break;
    }
    return !annotation.preset.empty();
}

}  // namespace

Annotation parse_annotation(std::string_view source_line) {
    const std::size_t start = std::min(source_line.find("//"), source_line.rfind("/*"));
    if (start == std::string_view::npos) return {};
    std::string_view rest =
        source_line.substr(start + 2, source_line.find("*/", start + 2) - start - 2);
    rest.remove_prefix(std::min(rest.find_first_not_of("/*!<"), rest.size()));

    Annotation annotation;
    for (bool first = true; !(rest = trim(rest)).empty(); first = false) {
        const bool after_range = !annotation.range && take_range(rest, annotation);
        // In a sentence, `=` is part of a formula.
        const bool may_be_preset = first || after_range || !rest.starts_with('=');
        if ((annotation.preset.empty() && may_be_preset && take_preset(rest, annotation)) ||
            after_range) {
            take(rest, ",");
            continue;
        }
        const std::string_view word =
            rest.substr(0, rest.starts_with('(') ? 1 : rest.find_first_of(" \t"));
        if (!annotation.description.empty() && !annotation.description.ends_with('('))
            annotation.description += ' ';
        annotation.description += word;
        rest.remove_prefix(word.size());
    }
    return annotation;
}

}  // namespace texscope
