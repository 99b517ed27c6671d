#include "compile/preprocess/directives.h"

#include <utility>

#include "compile/parse/tokens.h"

namespace texscope {

std::string without_comments(std::string_view source) {
    std::string text(source);
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = source.substr(at);
        if (!rest.starts_with("//") && !rest.starts_with("/*")) {
            at += next_token(rest).text.size();
            continue;
        }
        std::size_t length =
            rest[1] == '/' ? rest.find('\n') : std::min(rest.find("*/", 2), rest.size()) + 2;
        while (rest[1] == '/' && length < rest.size() && rest[length - 1] == '\\')
            length = rest.find('\n', length + 1);
        for (const std::size_t end = at + std::min(length, rest.size()); at < end; ++at) {
            if (text[at] != '\n') text[at] = ' ';
        }
    }
    return text;
}

std::vector<Directive> read_directives(std::string_view source) {
    const std::string code = without_comments(source);
    const std::vector<std::string_view> lines = split(code, '\n');
    std::vector<Directive> directives;
    bool follows_code = false;
    for (int index = 0; index < std::ssize(lines); ++index) {
        std::string text(trim(lines[index]));
        follows_code = follows_code || (!text.empty() && !text.starts_with('#'));
        if (!text.starts_with('#')) continue;
        const int first = index;
        while (text.ends_with('\\') && index + 1 < std::ssize(lines)) {
            text.back() = ' ';
            text += trim(lines[++index]);
        }
        const std::string_view body = trim(std::string_view(text).substr(1));
        const std::string_view name = body.empty() ? body : next_token(body).text;
        directives.push_back({std::string(name), std::string(trim(body.substr(name.size()))),
                              first + 1, index + 1, std::exchange(follows_code, false)});
    }
    return directives;
}

std::vector<std::string_view> identifiers_in(std::string_view text) {
    std::vector<std::string_view> words;
    while (!text.empty()) {
        const Token token = next_token(text);
        if (token.is_word()) words.push_back(token.text);
        text.remove_prefix(token.text.size());
    }
    return words;
}

std::string header_name_in(std::string_view text) {
    const std::size_t open = text.find_first_of("\"<");
    if (open == std::string_view::npos) return {};
    const std::size_t close = text.find(text[open] == '<' ? '>' : '"', open + 1);
    return std::string(close != std::string_view::npos ? text.substr(open + 1, close - open - 1)
                                                       : "");
}

}  // namespace texscope
