// Highlighted lines of source with their numbers, and findings in the margin.
#pragma once

#include <span>

#include "core/finding.h"

namespace texscope::ui {

class SourceLines {
  public:
    /// `text` must stay as it is until the next call.
    void index(std::string_view text);
    /// Draws the lines in view, in the current font, and leaves ImGui's cursor where it was.
    void draw(std::span<const Finding> all, const std::string& file, int marked_line) const;

    std::size_t count() const { return lines_.size(); }
    float widest() const { return widest_; }
    /// The width of the margin, in the current font.
    float gutter() const;

  private:
    std::vector<std::string_view> lines_;
    std::vector<bool> starts_in_comment_;
    float widest_ = 0;
};

}  // namespace texscope::ui
