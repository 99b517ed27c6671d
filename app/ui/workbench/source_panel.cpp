#include "ui/workbench/source_panel.h"

#include <utility>

#include "compile/builtins.h"
#include "platform/files.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {

void SourcePanel::follow_source(Model& model) {
    const KernelChoice& kernel = model.settings.kernel;
    const std::string main_file = kernel_file_name(kernel);
    const Compilation* compilation = model.snapshot->compilation.get();
    const bool compiled = compilation != nullptr && compilation->request.kernel == kernel;
    if (compiled && source_shown_ != kernel.source) {
        source_shown_ = kernel.source;
        is_header_ = false;
        marked_line_ = 0;
        line_to_reveal_ =
            compilation->program && compilation->program->signature.where.file == main_file
                ? compilation->program->signature.where.line
                : 1;
        reveal_frames_ = 2;
    }
    std::optional<std::string> replacement;
    if (const std::optional<SourceLine> wanted = std::exchange(model.line_to_show, std::nullopt)) {
        is_header_ = wanted->file != main_file &&
                     model.attempt([&] { replacement = read_text_file(wanted->file); });
        file_ = wanted->file;
        marked_line_ = wanted->line;
        line_to_reveal_ = std::max(1, wanted->line - 3);
        reveal_frames_ = 2;
    }
    if (!is_header_) file_ = main_file;
    if (!is_header_ && (kernel.edited_text || compiled))
        replacement = kernel.edited_text ? *kernel.edited_text : compilation->source_text;
    if (!replacement || (*replacement == text_ && lines_.count() > 0)) return;
    text_ = std::move(*replacement);
    ++editor_generation_;
    lines_.index(text_);
}

void SourcePanel::draw_header(Model& model) {
    const Snapshot& snapshot = *model.snapshot;
    const bool is_own = model.has_own_file();
    const bool edited = model.settings.kernel.edited_text.has_value();
    const bool conflict = model.edits_conflict();
    std::pair<std::string_view, ImU32> state{
        is_own ? "type here, or save in your editor" : "type to try a change", color::faint};
    if (edited) state = {"edited, not saved", color::warning};
    if (snapshot.program && snapshot.compilation && !snapshot.compilation->program)
        state = {"the last good version runs", color::error};
    if (conflict) state = {"also changed on disk", color::error};
    if (is_header_) state = {"a header; edit it elsewhere", color::faint};
    ImGui::AlignTextToFramePadding();
    text(fitted(std::filesystem::path(file_).filename().string(), px(170)));
    describe("source_file", file_);
    ImGui::SameLine();
    text(state.first, state.second);
    if (is_header_) {
        align_right(button_width("Back to the kernel"));
        if (flat_button("Back to the kernel", color::accent)) is_header_ = false;
        return;
    }
    const bool copies = !is_own || !edited;
    const char* const save_label = copies ? "Save a copy" : (conflict ? "Overwrite" : "Save");
    const char* const revert_label = conflict ? "Reload" : "Revert";
    align_right(button_width(save_label) + (edited ? button_width(revert_label) : 0));
    if (edited) {
        if (flat_button(revert_label)) model.discard_edits();
        describe("revert_source", "Discard the edits that were made here");
        ImGui::SameLine(0, 0);
    }
    if (flat_button(save_label, color::accent))
        model.save_source(copies ? SourceSave::as_copy : SourceSave::overwriting);
    describe("save_source", copies ? "Save this text as a file of your own, and open that"
                                   : "Write the edits to the file (Ctrl+S)");
}

void SourcePanel::draw_cursor(float gutter) {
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
void SourcePanel::draw_editor(Model& model) {
    const FontScope font(fonts().mono);
    const float height = ImGui::GetTextLineHeight();
    const float gutter = lines_.gutter();
    // The scroll range is known only a frame after the text changes.
    if (reveal_frames_ > 0 && reveal_frames_-- > 0)
        ImGui::SetScrollY(height * static_cast<float>(line_to_reveal_ - 1));
    lines_.draw(model.snapshot->findings, file_, marked_line_);

    const ImVec2 room = ImGui::GetWindowSize() - ImVec2(gutter + px(12), px(12));
    const ImVec2 size{std::max(lines_.widest() + px(12), room.x),
                      std::max(height * static_cast<float>(lines_.count() + 2), room.y)};
    ImGui::SetCursorPosX(gutter);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
    ImGui::PushStyleColor(ImGuiCol_Text, ImU32{0});
    ImGui::PushStyleColor(ImGuiCol_FrameBg, ImU32{0});
    ImGui::PushID(editor_generation_);
    const auto track_cursor = [](ImGuiInputTextCallbackData* data) {
        *static_cast<int*>(data->UserData) = data->CursorPos;
        return 0;
    };
    const ImGuiInputTextFlags flags =
        ImGuiInputTextFlags_AllowTabInput | ImGuiInputTextFlags_CallbackAlways |
        ImGuiInputTextFlags_NoHorizontalScroll | (is_header_ ? ImGuiInputTextFlags_ReadOnly : 0);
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
    if (changed && active) {
        model.edit_source(before, text_);
        model.last_keystroke = ImGui::GetTime();
        marked_line_ = 0;
    }
    if (active) draw_cursor(gutter);
}

void SourcePanel::draw(Model& model) {
    follow_source(model);
    if (lines_.count() == 0) return empty_state(icon::file, "Compiling…", "");
    draw_header(model);
    if (begin_plain_child("editor", {0, 0}, ImGuiWindowFlags_HorizontalScrollbar))
        draw_editor(model);
    ImGui::EndChild();
    describe("source");
}

}  // namespace texscope::ui
