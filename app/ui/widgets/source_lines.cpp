#include "ui/widgets/source_lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "ui/widgets/highlight.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

/// The gravest finding on each line of the file.
std::map<int, const Finding*> findings_by_line(std::span<const Finding> findings,
                                               const std::string& file) {
    std::map<int, const Finding*> found;
    for (const Finding& finding : findings) {
        if (finding.rule == Rule::binding_guessed) continue;
        const auto mark = [&](const SourceLine& line) {
            if (line.file != file) return;
            const Finding*& kept = found[line.line];
            if (kept == nullptr || finding.severity > kept->severity) kept = &finding;
        };
        mark(finding.where);
        for (const SourceLine& other : finding.other_lines) mark(other);
    }
    return found;
}

}  // namespace

void SourceLines::index(std::string_view text) {
    const FontScope font(fonts().mono);
    lines_ = split(text, '\n');
    starts_in_comment_.clear();
    widest_ = 0;
    bool in_comment = false;
    for (const std::string_view line : lines_) {
        starts_in_comment_.push_back(in_comment);
        highlight(line, in_comment);
        widest_ = std::max(widest_, text_width(line));
    }
}

float SourceLines::gutter() const {
    return text_width(std::to_string(std::max<std::size_t>(lines_.size(), 10))) + px(28);
}

void SourceLines::draw(std::span<const Finding> all, const std::string& file,
                       int marked_line) const {
    const float margin = gutter();
    const float height = ImGui::GetTextLineHeight();
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const std::map<int, const Finding*> findings = findings_by_line(all, file);
    const auto first = static_cast<int>(ImGui::GetScrollY() / height);
    const int last = std::min(static_cast<int>(lines_.size()),
                              first + static_cast<int>(ImGui::GetWindowHeight() / height) + 2);
    for (int i = first; i < last; ++i) {
        ImVec2 at = origin + ImVec2(0, height * static_cast<float>(i));
        const auto finding = findings.find(i + 1);
        const ImU32 tint =
            finding != findings.end() ? color_of(finding->second->severity) : color::accent;
        if (finding != findings.end() || i + 1 == marked_line) {
            ImGui::GetWindowDrawList()->AddRectFilled(
                at, at + ImVec2(ImGui::GetScrollX() + ImGui::GetWindowWidth(), height),
                with_alpha(tint, 38));
        }
        if (finding != findings.end()) {
            ImGui::SetCursorScreenPos(at);
            ImGui::Dummy({margin, height});
            describe(fmt::format("margin.{}", i + 1),
                     finding->second->message + "\n→ " + finding->second->hint);
            draw_text(at + ImVec2(px(2), 0), icon_of(finding->second->severity), tint);
        }
        const std::string number = std::to_string(i + 1);
        draw_text(at + ImVec2(margin - px(10) - text_width(number), 0), number, color::faint);
        bool in_comment = starts_in_comment_[i];
        for (const ColoredText& piece : highlight(lines_[i], in_comment)) {
            draw_text(at + ImVec2(margin + text_width({lines_[i].data(), piece.text.data()}), 0),
                      piece.text, piece.color);
        }
    }
    ImGui::SetCursorScreenPos(origin);
}

}  // namespace texscope::ui
