// Highlighted source that can be edited. It fills and scrolls the current child window.
#pragma once

#include "ui/widgets/source_lines.h"

namespace texscope::ui {

class CodeEditor {
  public:
    CodeEditor() = default;
    CodeEditor(const CodeEditor&) = delete;
    CodeEditor& operator=(const CodeEditor&) = delete;

    const std::string& text() const { return text_; }
    void set_text(std::string text);
    std::size_t line_count() const { return lines_.count(); }

    /// In the current font. Returns the text as it was, if the user has changed it.
    std::optional<std::string> draw(std::span<const Finding> findings, const std::string& file,
                                    int marked_line, bool is_read_only);

  private:
    void draw_cursor(float gutter);

    std::string text_;
    SourceLines lines_;
    int generation_ = 0;  // ImGui keeps its own copy of an active field until its id changes
    int cursor_ = 0;
    int cursor_before_ = 0;
};

}  // namespace texscope::ui
