#include "ui/widgets/highlight.h"

#include <cctype>

#include "core/text.h"

namespace texscope::ui {
namespace {

bool is_texture_call(std::string_view word) {
    return (word.starts_with("tex") || word.starts_with("surf")) &&
           is_one_of(word.substr(word[0] == 't' ? 3 : 4, 2), "1D 2D 3D Cu");
}

constexpr ImU32 comment_color = rgb(0x76819a);
constexpr ImU32 keyword_color = rgb(0xc8a0ff);
constexpr ImU32 type_color = rgb(0x6fc8ff);
constexpr ImU32 number_color = rgb(0xffb27a);
constexpr ImU32 string_color = rgb(0x8fdca4);
constexpr ImU32 texture_call_color = rgb(0xffdc73);

ImU32 word_color(std::string_view word) {
    if (word[0] >= '0' && word[0] <= '9') return number_color;
    if (is_texture_call(word)) return texture_call_color;
    if (word.starts_with("__") ||
        is_one_of(word,
                  "auto break case class const constexpr continue default do else enum extern "
                  "false for if inline namespace "
                  "return sizeof static static_cast struct switch template true typedef typename "
                  "using volatile while")) {
        return keyword_color;
    }
    if (is_one_of(word.substr(word.size() - 1), "1 2 3 4")) word.remove_suffix(1);
    const bool is_type = word.ends_with("_t") ||
                         is_one_of(word,
                                   "void bool char uchar short ushort int uint long unsigned "
                                   "signed float double half dim Texel InputTexel Fetched");
    return is_type ? type_color : color::text;
}

bool in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

ColoredText next_piece(std::string_view rest, bool& in_comment) {
    if (in_comment || rest.starts_with("/*")) {
        const std::size_t end = rest.find("*/", in_comment ? 0 : 2);
        in_comment = end == std::string_view::npos;
        return {rest.substr(0, in_comment ? end : end + 2), comment_color};
    }
    if (rest.starts_with("//")) return {rest, comment_color};
    std::size_t end = 1;
    if (rest[0] == '"' || rest[0] == '\'') {
        while (end < rest.size() && rest[end] != rest[0]) end += rest[end] == '\\' ? 2 : 1;
        return {rest.substr(0, end + 1), string_color};
    }
    if (!in_word(rest[0]) && rest[0] != '#') return {rest.substr(0, 1), color::muted};
    const bool is_number = rest[0] >= '0' && rest[0] <= '9';
    while (end < rest.size() && (in_word(rest[end]) || (is_number && rest[end] == '.'))) ++end;
    return {rest.substr(0, end), rest[0] == '#' ? keyword_color : word_color(rest.substr(0, end))};
}

}  // namespace

std::vector<ColoredText> highlight(std::string_view line, bool& in_comment) {
    std::vector<ColoredText> pieces;
    for (; !line.empty(); line.remove_prefix(pieces.back().text.size()))
        pieces.push_back(next_piece(line, in_comment));
    return pieces;
}

}  // namespace texscope::ui
