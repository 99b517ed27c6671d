// PTX text as tokens. Dots belong to words, so `ld.global.f32` and `%tid.x` are one token each.
#pragma once

#include "ptx/module.h"

namespace texscope::ptx {

class Lexer {
  public:
    explicit Lexer(std::string_view text) : text_(text) { advance(); }

    /// Empty at the end.
    std::string_view peek() const { return token_; }
    /// Throws PtxError at the end.
    std::string_view take();
    bool take_if(std::string_view token);
    void expect(std::string_view token);
    std::string_view take_word();
    u64 take_count();
    /// Whether the next token is the first of its line. Some directives end with the line.
    bool starts_line() const { return starts_line_; }

    [[noreturn]] void fail(const std::string& what) const;

  private:
    void skip_blanks();
    void advance();

    std::string_view text_;
    std::size_t position_ = 0;
    int line_ = 1;
    std::string_view token_;
    bool starts_line_ = true;
};

bool is_number_token(std::string_view token);
/// A name, an opcode, a directive or a number.
bool is_word_token(std::string_view token);

}  // namespace texscope::ptx
