#include "ui/widgets/code_editor.h"

#include <algorithm>
#include <utility>

#include "ui/widgets/widgets.h"

namespace texscope::ui {

void CodeEditor::set_text(std::string text) {
    text_ = std::move(text);
    lines_.index(text_);
    ++generation_;
}

void CodeEditor::draw_cursor(float gutter) {
    const std::string_view before = std::string_view(text_).substr(0, cursor_);
    const float height = ImGui::GetTextLineHeight();
    const ImVec2 offset{
        gutter + text_width(before.substr(before.rfind('\n') + 1)),
        height * static_cast<float>(std::count(before.begin(), before.end(), '\n'))};
    const ImVec2 at =
        ImGui::GetWindowPos() + offset - ImVec2(ImGui::GetScrollX(), ImGui::GetScrollY());
    ImGui::GetWindowDrawList()->AddRectFilled(at, at + ImVec2(px(1.5F), height), color::accent);
    if (std::exchange(cursor_before_, cursor_) == cursor_) return;
    const ImVec2 room = ImGui::GetWindowSize() - ImVec2(px(30), px(12) + height);
    ImGui::SetScrollX(
        std::max(offset.x - room.x, std::min(ImGui::GetScrollX(), offset.x - gutter)));
    ImGui::SetScrollY(std::max(offset.y - room.y, std::min(ImGui::GetScrollY(), offset.y)));
}

/// ImGui's own editor does the editing with invisible text, over our highlighted copy. It is as
/// large as its contents, so that only the window around both scrolls.
std::optional<std::string> CodeEditor::draw(std::span<const Finding> findings,
                                            const std::string& file, int marked_line,
                                            bool is_read_only) {
    const float height = ImGui::GetTextLineHeight();
    const float gutter = lines_.gutter();
    lines_.draw(findings, file, marked_line);

    const ImVec2 room = ImGui::GetWindowSize() - ImVec2(gutter + px(12), px(12));
    const ImVec2 size{std::max(lines_.widest() + px(12), room.x),
                      std::max(height * static_cast<float>(lines_.count() + 2), room.y)};
    ImGui::SetCursorPosX(gutter);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
    ImGui::PushStyleColor(ImGuiCol_Text, ImU32{0});
    ImGui::PushStyleColor(ImGuiCol_FrameBg, ImU32{0});
    ImGui::PushID(generation_);
    const auto track_cursor = [](ImGuiInputTextCallbackData* data) {
        *static_cast<int*>(data->UserData) = data->CursorPos;
        return 0;
    };
    const ImGuiInputTextFlags flags =
        ImGuiInputTextFlags_AllowTabInput | ImGuiInputTextFlags_CallbackAlways |
        ImGuiInputTextFlags_NoHorizontalScroll | (is_read_only ? ImGuiInputTextFlags_ReadOnly : 0);
    const std::string before = text_;
    const bool changed =
        ImGui::InputTextMultiline("##source", &text_, size, flags, track_cursor, &cursor_);
    const bool active = ImGui::IsItemActive();
    ImGui::PopID();
    ImGui::PopStyleColor(2);
    ImGui::PopStyleVar();
    // ImGui takes Escape to undo all since the click, which would throw work away.
    if (changed && !active) text_ = before;
    if (changed) lines_.index(text_);
    if (active) draw_cursor(gutter);
    return changed && active ? std::optional(before) : std::nullopt;
}

}  // namespace texscope::ui
