// The values of constant expressions, for array lengths, template arguments and defaults.
#include <cmath>

#include "compile/parse/types.h"

namespace texscope {
namespace {

std::optional<double> apply(std::string_view operation, double a, double b, bool whole) {
    if (operation == "+") return a + b;
    if (operation == "-") return a - b;
    if (operation == "*") return a * b;
    if (operation == "<<") return a * std::exp2(b);
    if (b == 0) return std::nullopt;
    if (operation == "%") return std::fmod(a, b);
    return whole ? std::trunc(a / b) : a / b;
}

}  // namespace

std::optional<double> TypeResolver::named_value(std::string_view name) const {
    if (name == "true" || name == "false") return name == "true" ? 1 : 0;
    if (const auto bound = value_arguments_.find(name); bound != value_arguments_.end())
        return bound->second;
    for (const Declaration& declaration : *declarations_) {
        if (std::count(declaration.names.begin(), declaration.names.end(), name) == 0) continue;
        if (declaration.kind == Declaration::Kind::variable) {
            for (const Field& field : deeper().fields_of(declaration.statement())) {
                if (field.name != nullptr && *field.name == name)
                    return deeper().evaluate(field.initializer);
            }
        }
        if (declaration.kind != Declaration::Kind::enumeration) continue;
        std::optional<double> value = -1;
        for (const Tokens enumerator : split_at_commas(declaration.body, false)) {
            if (enumerator.size() > 2) value = deeper().evaluate(enumerator.subspan(2));
            if (enumerator.size() == 1 && value) ++*value;
            if (text_at(enumerator, 0) == name) return value;
        }
    }
    return std::nullopt;
}

std::optional<double> TypeResolver::evaluate(Tokens expression) const {
    if (expression.empty() || expression.size() > 200 || depth_ > deepest) return std::nullopt;
    // Split the expression at the last operator of the lowest precedence.
    for (const std::string_view operators : {"<<", "+ -", "* / %"}) {
        std::size_t last = 0;
        for (std::size_t i = 0; i < expression.size();
             i = expression[i] == "(" ? skip_group(expression, i) : i + 1) {
            const bool after_operand = i > 0 && (expression[i - 1].kind != Token::Kind::symbol ||
                                                 expression[i - 1] == ")");
            if (after_operand && is_one_of(expression[i].text, operators)) last = i;
        }
        if (last == 0) continue;
        const std::optional<double> a = evaluate(expression.first(last));
        const std::optional<double> b = evaluate(expression.subspan(last + 1));
        if (!a || !b) return std::nullopt;
        return apply(expression[last].text, *a, *b,
                     spelled(expression).find('.') == std::string::npos && *a == std::trunc(*a) &&
                         *b == std::trunc(*b));
    }
    if (expression[0] == "-") {
        const std::optional<double> value = evaluate(expression.subspan(1));
        return value ? std::optional(-*value) : std::nullopt;
    }
    if (is_one_of(expression[0].text, "( {") && skip_group(expression, 0) == expression.size())
        return evaluate(inside_group(expression, 0));
    if (expression.size() == 1 && expression[0].kind == Token::Kind::number)
        return parse_number(expression[0].text);
    const bool plain_name =
        expression.size() == 1 || text_at(expression, expression.size() - 2) == "::";
    return plain_name ? named_value(expression.back().text) : std::nullopt;
}

}  // namespace texscope
