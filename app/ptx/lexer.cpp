#include "ptx/lexer.h"

#include <fmt/format.h>

#include <algorithm>

namespace texscope::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || c == '%' || c == '.';
}

}  // namespace

bool is_number_token(std::string_view token) { return !token.empty() && is_digit(token[0]); }
bool is_word_token(std::string_view token) { return !token.empty() && is_word_character(token[0]); }

void Lexer::fail(const std::string& what) const {
    throw PtxError(fmt::format("line {} of the PTX: {}", line_, what));
}

void Lexer::skip_blanks() {
    while (position_ < text_.size()) {
        const std::string_view rest = text_.substr(position_);
        std::size_t length = 1;
        if (rest.starts_with("//")) {
            length = std::min(rest.find('\n'), rest.size());
        } else if (rest.starts_with("/*")) {
            length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
        } else if (static_cast<unsigned char>(rest[0]) > ' ') {
            return;
        }
        line_ += static_cast<int>(std::count(rest.begin(), rest.begin() + length, '\n'));
        position_ += length;
    }
}

void Lexer::advance() {
    const int line_before = line_;
    skip_blanks();
    starts_line_ = line_ != line_before;
    const std::string_view rest = text_.substr(position_);
    std::size_t length = std::min<std::size_t>(rest.size(), 1);
    if (rest.starts_with('"')) {
        while (length < rest.size() && rest[length] != '"') length += rest[length] == '\\' ? 2 : 1;
        if (++length > rest.size()) fail("a string does not end");
    } else if (is_word_token(rest)) {
        while (length < rest.size()) {
            const bool is_exponent_sign = is_number_token(rest) &&
                                          (rest[length - 1] | ' ') == 'e' &&
                                          (rest[length] == '-' || rest[length] == '+') &&
                                          rest.substr(0, length).find('.') != std::string::npos;
            if (rest.substr(length).starts_with("::")) {
                length += 2;
            } else if (rest[0] == '.' && rest[length] == '.') {
                break;  // `.reg.b32` is two directives
            } else if (is_word_character(rest[length]) || is_exponent_sign) {
                ++length;
            } else {
                break;
            }
        }
    }
    token_ = rest.substr(0, length);
    position_ += length;
}

std::string_view Lexer::take() {
    if (token_.empty()) fail("the text ends early");
    const std::string_view taken = token_;
    advance();
    return taken;
}

bool Lexer::take_if(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
}

void Lexer::expect(std::string_view token) {
    if (!take_if(token)) fail(fmt::format("expected '{}', not '{}'", token, token_.substr(0, 40)));
}

std::string_view Lexer::take_word() {
    if (!is_word_token(token_)) fail(fmt::format("unexpected '{}'", token_.substr(0, 40)));
    return take();
}

u64 Lexer::take_count() {
    const std::optional<u64> value = Operand{Operand::Kind::number, std::string(token_)}.bits();
    if (!value) fail(fmt::format("expected a whole number, not '{}'", token_.substr(0, 40)));
    take();
    return *value;
}

}  // namespace texscope::ptx
