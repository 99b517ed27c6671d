#include <fmt/format.h>

#include "core/image/value_text.h"
#include "ui/workbench/panels.h"

namespace texscope::ui {
namespace {

void line_link(WorkbenchModel& model, const SourceLine& where) {
    text(fmt::format("line {}", where.line), color::accent);
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (ImGui::IsItemClicked()) model.show_line(where);
}

}  // namespace

void draw_history_tab(WorkbenchModel& model) {
    const std::optional<TexelHistory>& history = model.inspection->history;
    if (!history)
        return empty_state(icon::history, "Who wrote this texel?",
                           "Right-click an output texel to see the thread and the line that wrote "
                           "it,\nand everything that the thread read.");
    const std::string texel =
        model.inspection->sides[right].text_of(model.inspection->request.pin.value_or(Point()));
    if (!history->unavailable.empty())
        return empty_state(icon::history, "No history for " + texel, history->unavailable);
    if (history->writers.empty())
        return empty_state(icon::warning, "No thread wrote " + texel,
                           "It keeps what it held before the last step.");

    for (const TexelWriter& writer : history->writers) {
        strong(texel);
        ImGui::SameLine();
        text(fmt::format("{} written by {} on",
                         &writer == history->writers.data() ? "was" : "was also",
                         to_string(writer.thread)));
        ImGui::SameLine(0, px(4));
        line_link(model, writer.where);
    }
    if (history->write_count > history->writers.size())
        text("and " + count_of(history->write_count - history->writers.size(), "more time"),
             color::muted);
    if (history->taps_are_newer)
        text("The kernel works in place, so taps show texels as they are after the step.",
             color::faint);
    ImGui::Separator();
    for (int index = 0; const HistoryAccess& access : history->accesses) {
        ImGui::PushID(index++);
        line_link(model, access.site.where);
        ImGui::SameLine(px(70));
        const FontScope font(fonts().mono);
        wrapped(fmt::format("{} {} {}", call_text(access), access.writes() ? "←" : "→",
                            texel_value_text(access.type, access.value, 3)));
        if (!access.writes() && (access.taps.size() > 1 || history->accesses.size() <= 4)) {
            ImGui::Indent(px(60));
            draw_tap_table(access.taps, access.format->layout);
            ImGui::Unindent(px(60));
        }
        ImGui::PopID();
    }
    if (history->access_count > history->accesses.size())
        text("and " + with_commas(history->access_count - history->accesses.size()) + " more",
             color::muted);
}

}  // namespace texscope::ui
