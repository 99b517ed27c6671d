// Colours for a line of CUDA C++.
#pragma once

#include <string_view>
#include <vector>

#include "ui/widgets/theme.h"

namespace texscope::ui {

struct ColoredText {
    std::string_view text;
    ImU32 color;
};

/// The pieces make up the whole line. `in_comment` carries a block comment from line to line.
std::vector<ColoredText> highlight(std::string_view line, bool& in_comment);

}  // namespace texscope::ui
