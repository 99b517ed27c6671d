#include "compile/backend/cpu_rewrite.h"

#include <fmt/format.h>

#include "compile/parse/declarations.h"

namespace texscope {
namespace {

bool is_integer_type(Tokens tokens) {
    return !tokens.empty() && std::all_of(tokens.begin(), tokens.end(), [](const Token& token) {
        return is_one_of(
            token.text,
            "signed unsigned char short int long uchar ushort uint size_t int8_t int16_t "
            "int32_t int64_t uint8_t uint16_t uint32_t uint64_t");
    });
}

/// Whether this token is followed by an expression rather than a declaration.
bool precedes_operand(std::string_view text) {
    return is_one_of(text, "= ( [ , + - * / % & | ^ ? << == != <= >= && || += -= *= |= return");
}

bool starts_operand(const Token& token) {
    return token.kind == Token::Kind::number || is_one_of(token.text, "( - ::") ||
           (token.is_word() && !is_one_of(token.text, "const noexcept override mutable"));
}

/// Routes explicit casts to integers through Cast, which saturates as a GPU does.
void saturate_cast(Tokens tokens, std::size_t at, std::vector<std::string>& texts) {
    const auto cast_to = [](Tokens type) {
        return fmt::format("::texscope::cpu::Cast<{}>", spelled(type));
    };
    const std::string_view before = text_at(tokens, at - 1);
    if (tokens[at] == "(" && (precedes_operand(before) || is_one_of(before, "< > : { )"))) {
        const Tokens type = inside_group(tokens, at);
        const std::size_t after = at + type.size() + 2;
        if (is_integer_type(type) && after < tokens.size() && starts_operand(tokens[after])) {
            texts[after - 1] = fmt::format(")({})", cast_to(type));
        }
        return;
    }
    const bool is_static_cast = tokens[at] == "static_cast";
    if (!is_static_cast && !precedes_operand(before)) return;
    const Tokens type = is_static_cast ? inside_group(tokens, at + 1) : tokens.subspan(at, 1);
    const std::size_t open = is_static_cast ? at + type.size() + 3 : at + 1;
    if (!is_integer_type(type) || text_at(tokens, open) != "(" ||
        is_one_of(text_at(tokens, open + 1), "* & )"))
        return;
    texts[open] = fmt::format("(({})(", cast_to(type));
    texts[skip_group(tokens, open) - 1].insert(0, ")");
}

/// `extern __shared__ T name[];` becomes `T (&name)[] = DynamicShared();`.
void bind_dynamic_shared(Tokens tokens, std::size_t at, std::vector<std::string>& texts) {
    const Tokens rest = tokens.subspan(at);
    const Tokens statement = rest.first(find_outside_groups(rest, ";"));
    if (!mentions(statement, "__shared__")) return;
    const Token* name = declarator_name(statement);
    if (name == nullptr || statement.size() == rest.size()) return;
    for (std::size_t i = 0; i < statement.size(); ++i) {
        // Drop attributes: dynamic shared memory is already aligned, and a reference cannot take an
        // alignment.
        if (!is_attribute(statement[i].text)) continue;
        for (std::size_t j = i; j < skip_group(statement, i + 1); ++j) texts[at + j].clear();
    }
    texts[at].clear();
    texts[name - tokens.data()] = fmt::format("(&{})", name->text);
    texts[at + statement.size()] = " = ::texscope::cpu::DynamicShared();";
}

/// Whether the kernel can be force-inlined into the loop over threads: it has a body and no
/// inlining qualifier of its own.
bool can_be_made_inline(Tokens kernel) {
    return kernel.back() == "}" &&
           std::none_of(kernel.begin(), kernel.end(), [](const Token& token) {
               return is_one_of(token.text, "inline __inline__ __forceinline__ __noinline__");
           });
}

}  // namespace

void rewrite_for_cpu(Tokens tokens, std::vector<std::string>& texts) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] == "extern") bind_dynamic_shared(tokens, i, texts);
        // Not a macro, because system headers use the word as an attribute.
        if (tokens[i] == "__noinline__" && text_at(tokens, i - 1) != "(")
            texts[i] = "__attribute__((noinline))";
        // __forceinline__ expands to `inline`, which must not appear twice.
        if (tokens[i] == "__forceinline__" &&
            mentions(tokens.first(find_outside_groups(tokens, "(")), "inline"))
            texts[i].clear();
        if (tokens[i] == "__global__" && can_be_made_inline(tokens)) texts[i] = "__forceinline__";
        saturate_cast(tokens, i, texts);
    }
}

}  // namespace texscope
