#include <fmt/format.h>

#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

/// Stays at the selected call's place in the round, or else goes to the round's first launch.
void go_to_round(CaptureModel& model, const Loop& loop, std::size_t round) {
    const std::vector<trace::CallIndex>& calls = model.rows.calls();
    const std::size_t selected = model.rows.row_of(model.selection.call.value_or(0));
    std::size_t place = 0;
    if (model.rows.loops.loop_with(selected) == &loop) {
        place = (selected - loop.first_row) % loop.period;
    } else {
        while (!model.capture().calls[calls[loop.first_row + place]].launch) ++place;
    }
    model.go_to_call(calls[loop.first_row + round * loop.period + place]);
    if (!loop.is_unfolded) model.scroll_to_call.clear();
}

/// Where in the loop the findings are.
void draw_ticks(const CaptureModel& model, const Loop& loop, const Rect& slider) {
    const std::vector<trace::CallIndex>& calls = model.rows.calls();
    const std::map<trace::CallIndex, Severity>& marked = model.recording.marked_calls();
    for (auto one = marked.lower_bound(calls[loop.first_row]);
         one != marked.end() && one->first <= calls[loop.end_row() - 1]; ++one) {
        const float share = static_cast<float>(model.rows.row_of(one->first) - loop.first_row) /
                            static_cast<float>(loop.end_row() - loop.first_row);
        const float x = slider.min.x + (slider.size().x - px(3)) * share;
        ImGui::GetWindowDrawList()->AddRectFilled({x, slider.min.y}, {x + px(3), slider.max.y},
                                                  color_of(one->second));
    }
}

}  // namespace

bool loop_heading(CaptureModel& model, const Loop& loop) {
    const std::string name = fmt::format("loop.{}", model.rows.calls()[loop.first_row] + 1);
    const Rect room = remaining_area();
    ImGui::PushID(name.c_str());
    const float height = ImGui::GetTextLineHeight();
    const bool toggles = ImGui::InvisibleButton("fold", {px(62), height});
    describe(name + ".fold", loop.is_unfolded ? "Show one round at a time" : "List every round");
    draw_text(room.min + ImVec2(px(2), 0), loop.is_unfolded ? icon::opened : icon::closed,
              color::accent);
    draw_text(room.min + ImVec2(px(18), 0), "Loop",
              ImGui::IsItemHovered() ? color::text : color::accent);

    ImGui::SameLine(0, 0);
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(2));
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
    ImGui::PushStyleColor(ImGuiCol_SliderGrab, color::accent_fill);
    int round = static_cast<int>(loop.shown_round) + 1;
    const std::string words =
        fmt::format("round {} of {}", with_commas(round), with_commas(loop.rounds));
    if (ImGui::SliderInt("##round", &round, 1, static_cast<int>(loop.rounds), "",
                         ImGuiSliderFlags_NoInput))
        go_to_round(model, loop, round - 1);
    ImGui::PopStyleColor();
    ImGui::PopStyleVar();
    describe(name, fmt::format("{} in each round. Drag to go through the rounds.",
                               count_of(loop.period, "call")));
    const Rect slider{ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
    draw_ticks(model, loop, slider);
    const FontScope font(fonts().small);
    draw_text(slider.centre() - ImVec2(text_width(words), ImGui::GetTextLineHeight()) * 0.5F, words,
              color::text);
    ImGui::PopID();
    return toggles;
}

}  // namespace texscope::ui
