// Preprocessed source as tokens that remember where the user wrote them.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/finding.h"

namespace texscope {

struct Token {
    enum class Kind : u8 { word, number, quoted, symbol, pragma };

    std::string_view text;  // `>` is always alone, so that `>>` can close two templates
    Kind kind = Kind::symbol;
    bool spaced = true;  // whether white space precedes it
    int file = 0;
    int line = 0;

    bool is_word() const { return kind == Kind::word; }
    bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::span<const Token>;

struct TokenizedSource {
    std::vector<Token> tokens;  // point into the text that was tokenized
    std::vector<std::string> files;
    /// Headers that were replaced by a stand-in or by nothing.
    std::vector<std::string> skipped_headers;

    SourceLine place(const Token& token) const { return {files[token.file], token.line}; }
};

/// The content of a stand-in header: this pragma, followed by the header's name.
constexpr std::string_view skipped_header_pragma = "#pragma texscope_skipped ";

/// The index of `item` in `items`, to which it is added if it is new.
template <class T>
int number_in(std::vector<T>& items, const T& item) {
    const auto index = std::find(items.begin(), items.end(), item) - items.begin();
    if (index == std::ssize(items)) items.push_back(item);
    return static_cast<int>(index);
}

TokenizedSource tokenize(std::string_view preprocessed);
/// `text` is not empty. A blank is a symbol of its own.
Token next_token(std::string_view text);
/// The file name of a line marker, with its escapes undone.
std::string unquoted(std::string_view quoted);

/// The text at `index`; empty beyond either end.
std::string_view text_at(Tokens tokens, std::size_t index);
/// The index after the bracket that matches the one at `open`, which may be `<`; the end if
/// unmatched.
std::size_t skip_group(Tokens tokens, std::size_t open);
/// The tokens between the bracket at `open` and its matching bracket.
Tokens inside_group(Tokens tokens, std::size_t open);
/// Splits at commas outside brackets. With `angles`, `<` after a word counts as a bracket.
std::vector<Tokens> split_at_commas(Tokens tokens, bool angles);
/// The first `text` outside round, square and curly brackets; the size if there is none.
std::size_t find_outside_groups(Tokens tokens, std::string_view text);
bool mentions(Tokens tokens, std::string_view text);
std::string spelled(Tokens tokens);
/// A bracket with no partner, if there is one.
const Token* unbalanced_bracket(Tokens tokens);

}  // namespace texscope
