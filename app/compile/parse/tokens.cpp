#include "compile/parse/tokens.h"

#include <cctype>
#include <utility>

namespace texscope {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
    const auto code = static_cast<unsigned char>(c);
    return std::isalnum(code) != 0 || c == '_' || c == '$' || c == '\\' || code >= 0x80;
}

bool opens(std::string_view text) { return text == "(" || text == "[" || text == "{"; }
bool closes(std::string_view text) { return text == ")" || text == "]" || text == "}"; }

std::size_t quoted_length(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0] && text[end] != '\n')
        end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
}

std::size_t number_length(std::string_view text) {
    std::size_t end = 1;
    for (; end < text.size(); ++end) {
        const bool exponent_sign =
            (text[end] == '+' || text[end] == '-') && is_one_of(text.substr(end - 1, 1), "e E p P");
        if (!is_word_character(text[end]) && text[end] != '.' && text[end] != '\'' &&
            !exponent_sign)
            break;
    }
    return end;
}

}  // namespace

Token next_token(std::string_view text) {
    if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
        return {text.substr(0, number_length(text)), Token::Kind::number};
    }
    if (text[0] == '"' || text[0] == '\'')
        return {text.substr(0, quoted_length(text)), Token::Kind::quoted};
    if (is_word_character(text[0])) {
        const std::size_t end =
            std::find_if_not(text.begin(), text.end(), is_word_character) - text.begin();
        if (is_one_of(text.substr(0, end), "R LR u8R uR UR") && text.substr(end).starts_with('"')) {
            const std::string closing =
                ")" + std::string(text.substr(end + 1, text.find('(', end) - end - 1)) + '"';
            return {text.substr(0, std::min(text.find(closing), text.size()) + closing.size()),
                    Token::Kind::quoted};
        }
        return {text.substr(0, end), Token::Kind::word};
    }
    return {text.substr(
        0, is_one_of(text.substr(0, 2), ":: -> == != <= >= << && || += -= *= /= %= &= |= ^= ++ --")
               ? 2
               : 1)};
}

std::string unquoted(std::string_view quoted) {
    std::string name;
    for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
        if (quoted[i] == '\\' && i + 4 < quoted.size() && is_digit(quoted[i + 1])) {
            name += static_cast<char>((quoted[i + 1] - '0') * 64 + (quoted[i + 2] - '0') * 8 +
                                      quoted[i + 3] - '0');
            i += 3;
        } else if (quoted[i] == '\\') {
            ++i;
            name += quoted[i] == 'n' ? '\n' : quoted[i];
        } else {
            name += quoted[i];
        }
    }
    return name;
}

TokenizedSource tokenize(std::string_view preprocessed) {
    TokenizedSource source{{}, {""}, {}};
    int file = 0;
    int line = 1;
    bool spaced = true;
    for (std::string_view rest = preprocessed; !rest.empty();) {
        if (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n' || rest[0] == '\r') {
            line += rest[0] == '\n' ? 1 : 0;
            spaced = true;
            rest.remove_prefix(1);
            continue;
        }
        const bool directive =
            rest[0] == '#' && (rest.data() == preprocessed.data() || rest.data()[-1] == '\n');
        Token token = directive ? Token{rest.substr(0, rest.find('\n')), Token::Kind::pragma}
                                : next_token(rest);
        rest.remove_prefix(token.text.size());
        if (const std::size_t quote = token.text.find('"');
            directive && token.text.starts_with("# ") && quote != std::string_view::npos) {
            line = static_cast<int>(parse_number(token.text.substr(2, quote - 2)).value_or(1)) - 1;
            const std::string name =
                unquoted(token.text.substr(quote, quoted_length(token.text.substr(quote))));
            file = number_in(source.files, name);
        } else if (token.text.starts_with(skipped_header_pragma)) {
            source.skipped_headers.push_back(
                unquoted(token.text.substr(skipped_header_pragma.size())));
        } else if (!directive || token.text.starts_with("#pragma unroll")) {
            token.spaced = std::exchange(spaced, false);
            token.file = file;
            token.line = line;
            source.tokens.push_back(token);
            line += static_cast<int>(std::count(token.text.begin(), token.text.end(), '\n'));
        }
    }
    return source;
}

std::string_view text_at(Tokens tokens, std::size_t index) {
    return index < tokens.size() ? tokens[index].text : std::string_view();
}

std::size_t skip_group(Tokens tokens, std::size_t open) {
    const bool angles = text_at(tokens, open) == "<";
    int depth = 0;
    int angle_depth = 0;
    for (std::size_t i = open; i < tokens.size(); ++i) {
        const std::string_view text = tokens[i].text;
        depth += int{opens(text)} - int{closes(text)};
        if (angles && depth == 0) angle_depth += int{text == "<"} - int{text == ">"};
        // A `<` still unclosed at the end of its statement was a comparison, not a bracket.
        if (angles && (depth < 0 || (depth == 0 && text == ";"))) return open + 1;
        if (depth <= 0 && angle_depth == 0) return i + 1;
    }
    return angles ? open + 1 : tokens.size();
}

Tokens inside_group(Tokens tokens, std::size_t open) {
    const std::size_t end = skip_group(tokens, open);
    return end >= open + 2 ? tokens.subspan(open + 1, end - open - 2) : Tokens();
}

std::vector<Tokens> split_at_commas(Tokens tokens, bool angles) {
    std::vector<Tokens> pieces;
    std::size_t start = 0;
    for (std::size_t i = 0; i < tokens.size();) {
        if (tokens[i] == ",") {
            pieces.push_back(tokens.subspan(start, i - start));
            start = i + 1;
        }
        const bool group = opens(tokens[i].text) ||
                           (angles && tokens[i] == "<" && i > 0 && tokens[i - 1].is_word());
        i = group ? skip_group(tokens, i) : i + 1;
    }
    if (start < tokens.size()) pieces.push_back(tokens.subspan(start));
    return pieces;
}

std::size_t find_outside_groups(Tokens tokens, std::string_view text) {
    std::size_t i = 0;
    while (i < tokens.size() && tokens[i] != text)
        i = opens(tokens[i].text) ? skip_group(tokens, i) : i + 1;
    return i;
}

bool mentions(Tokens tokens, std::string_view text) {
    return std::find(tokens.begin(), tokens.end(), text) != tokens.end();
}

std::string spelled(Tokens tokens) {
    std::string text;
    for (const Token& token : tokens) {
        if (token.spaced && !text.empty()) text += ' ';
        text += token.text;
    }
    return text;
}

const Token* unbalanced_bracket(Tokens tokens) {
    std::vector<const Token*> open;
    for (const Token& token : tokens) {
        if (opens(token.text)) open.push_back(&token);
        if (!closes(token.text)) continue;
        if (open.empty()) return &token;
        const char partner = open.back()->text[0];
        if (token.text[0] != (partner == '(' ? ')' : partner + 2))
            return partner == '{' ? &token : open.back();
        open.pop_back();
    }
    return open.empty() ? nullptr : open.back();
}

}  // namespace texscope
