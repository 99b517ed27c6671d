#include "ui/workbench/source_panel.h"

#include <utility>

#include "compile/builtins.h"
#include "platform/files.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {

void SourcePanel::turn_to(const WorkbenchModel& model, const std::string& file, int line) {
    file_ = file;
    is_header_ = file != kernel_file_name(model.settings.pass().kernel) && file_stamp(file) != 0;
    header_stamp_ = 0;
    marked_line_ = 0;
    line_to_reveal_ = std::max(1, line);
    reveal_frames_ = 2;
}

bool SourcePanel::is_read_only(const KernelChoice& kernel) const {
    return kernel.edited_text &&
           (is_header_ ? !is_edited_header(kernel, file_) : !kernel.edited_header.empty());
}

void SourcePanel::follow_source(WorkbenchModel& model) {
    const KernelChoice& kernel = model.settings.pass().kernel;
    const Compilation* compilation = model.snapshot->compilation.get();
    const bool compiled = compilation != nullptr && compilation->request.kernel == kernel;
    if (compiled && kernel_shown_ != std::array{kernel.source, kernel.entry}) {
        kernel_shown_ = {kernel.source, kernel.entry};
        const SourceLine start = compilation->program ? compilation->program->signature.where
                                                      : SourceLine{kernel.edited_file(), 1};
        turn_to(model, start.file, start.line);
    }
    if (const SourceFocus& focus = model.source_focus();
        std::exchange(focus_revision_, focus.revision) != focus.revision) {
        turn_to(model, focus.where.file, focus.where.line - 3);
        marked_line_ = focus.where.line;
    }
    std::optional<std::string> replacement;
    if (!is_header_) {
        file_ = kernel_file_name(kernel);
        if (compiled) replacement = compilation->source_text;
        if (kernel.edited_text && kernel.edited_header.empty()) replacement = kernel.edited_text;
    } else if (is_edited_header(kernel, file_)) {
        replacement = kernel.edited_text;
        header_stamp_ = 0;
    } else if (const u64 stamp = file_stamp(file_);
               stamp != 0 && std::exchange(header_stamp_, stamp) != stamp) {
        is_header_ = model.attempt([&] { replacement = read_text_file(file_); });
    }
    if (replacement && (*replacement != editor_.text() || editor_.line_count() == 0))
        editor_.set_text(std::move(*replacement));
}

void SourcePanel::draw_header(WorkbenchModel& model) {
    const Snapshot& snapshot = *model.snapshot;
    const KernelChoice& kernel = model.settings.pass().kernel;
    const bool is_own = is_header_ || model.has_own_file();
    const bool edited = model.settings.pass().kernel.edited_text.has_value();
    const bool conflict = model.edits_conflict();
    std::pair<std::string_view, ImU32> state{
        is_own ? "type here, or save in your editor" : "type to try a change", color::faint};
    if (edited) state = {"edited, not saved", color::warning};
    if (snapshot.program && snapshot.compilation && !snapshot.compilation->program)
        state = {"the last good version runs", color::error};
    if (conflict) state = {"also changed on disk", color::error};
    if (is_read_only(kernel)) state = {"another file has unsaved edits", color::warning};
    ImGui::AlignTextToFramePadding();
    text(fitted(std::filesystem::path(file_).filename().string(), px(170)));
    describe("source_file", file_);
    ImGui::SameLine();
    text(state.first, state.second);
    if (is_read_only(kernel) || (is_header_ && !edited)) {
        const std::string other =
            is_header_ && !edited ? kernel_file_name(kernel) : kernel.edited_file();
        const std::string label =
            "To " + fitted(std::filesystem::path(other).filename().string(), px(120));
        align_right(button_width(label));
        if (flat_button(label + "###other_file", color::accent)) turn_to(model, other, 1);
        return describe("other_source", other);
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

void SourcePanel::draw_editor(WorkbenchModel& model) {
    const FontScope font(fonts().mono);
    // The scroll range is known only a frame after the text changes.
    if (reveal_frames_ > 0 && reveal_frames_-- > 0)
        ImGui::SetScrollY(ImGui::GetTextLineHeight() * static_cast<float>(line_to_reveal_ - 1));
    const std::optional<std::string> before = editor_.draw(
        model.snapshot->findings, file_, marked_line_, is_read_only(model.settings.pass().kernel));
    if (!before) return;
    model.edit_source(is_header_ ? std::filesystem::path(file_).lexically_normal().string() : "",
                      *before, editor_.text());
    marked_line_ = 0;
}

void SourcePanel::draw(WorkbenchModel& model) {
    follow_source(model);
    if (editor_.line_count() == 0) return empty_state(icon::file, "Compiling…", "");
    draw_header(model);
    if (begin_plain_child("editor", {0, 0}, ImGuiWindowFlags_HorizontalScrollbar))
        draw_editor(model);
    ImGui::EndChild();
    describe("source");
}

}  // namespace texscope::ui
