// The list of calls, and the controls below it.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "replay/replay.h"
#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

void bring_into_view(const CaptureModel& model) {
    const float height = list_row_height();
    const float top =
        height *
        static_cast<float>(model.rows.loops.line_of(model.rows.row_of(*model.selection.call)));
    const float room = ImGui::GetWindowHeight();
    const float least = top + 3 * height - room;
    const float most = top - 2 * height;
    const float scroll = ImGui::GetScrollY();
    // A step scrolls only as far as it must; a jump lands in the middle.
    const bool is_near = scroll > least - 4 * height && scroll < most + 4 * height;
    ImGui::SetScrollY(
        std::max(0.0F, is_near ? std::min(std::max(scroll, least), most) : top - room / 2));
}

void draw_budget_line(const Rect& row) {
    const FontScope font(fonts().small);
    constexpr std::string_view words = "snapshots end";
    const ImVec2 corner{row.max.x - text_width(words) - px(44), row.min.y};
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(row.min, {row.max.x, row.min.y + 1}, color::warning);
    draw.AddRectFilled(corner, {row.max.x - px(34), row.min.y + px(16)}, color::warning, px(2));
    draw_text(corner + ImVec2(px(5), 0), words, color::backdrop);
}

/// Beside the scrollbar, so that what is out of view can be found.
void draw_overview(const CaptureModel& model, const Rect& list) {
    const auto count = static_cast<float>(model.rows.loops.line_count());
    if (count * list_row_height() <= list.size().y) return;
    const auto tick = [&](trace::CallIndex call, ImU32 shade) {
        const std::size_t row = model.rows.row_of(call);
        if (row == model.rows.calls().size() || model.rows.calls()[row] != call) return;
        const float y = list.min.y + (list.size().y - px(3)) *
                                         static_cast<float>(model.rows.loops.line_of(row)) / count;
        ImGui::GetWindowDrawList()->AddRectFilled({list.max.x, y}, {list.max.x + px(4), y + px(3)},
                                                  shade);
    };
    if (model.selection.call) tick(*model.selection.call, color::text);
    if (model.capture().budget_reached) tick(*model.capture().budget_reached, color::warning);
    for (const auto& [call, severity] : model.recording.marked_calls())
        tick(call, color_of(severity));
}

void draw_calls(CaptureModel& model) {
    const std::vector<trace::CallIndex>& calls = model.rows.calls();
    if (model.recording.is_loading()) return empty_state(icon::capture, "Reading…", "");
    if (model.capture().calls.empty()) {
        return model.recording.is_live()
                   ? empty_state(icon::capture, "No calls yet", "They appear as they are made.")
                   : empty_state(icon::capture, "No calls", "The log says why, if it is known.");
    }
    if (calls.empty())
        return empty_state(icon::search, "No call matches", "Change the search or the filters.");
    model.rows.follow(model.selection.call);
    if (model.scroll_to_call.take() && model.selection.call) bring_into_view(model);
    const std::optional<trace::CallIndex>& budget = model.capture().budget_reached;
    const std::size_t budget_row =
        budget ? model.rows.row_of(*budget + (model.capture().calls[*budget].observed ? 1 : 0))
               : calls.size();
    TimelineLoops& loops = model.rows.loops;
    const Loop* toggled = nullptr;
    clipped_list(loops.line_count(), [&](std::size_t line) {
        const Rect room = remaining_area();
        if (const Loop* const loop = loops.heading_at(line)) {
            toggled = loop_heading(model, *loop) ? loop : toggled;
        } else {
            const std::size_t row = loops.row_at(line);
            if (call_row(model, "call", calls[row])) {
                model.go_to_call(calls[row]);
                model.scroll_to_call.clear();
            }
            if (loops.loop_with(row) != nullptr)
                ImGui::GetWindowDrawList()->AddRectFilled(
                    {room.min.x, ImGui::GetItemRectMin().y},
                    {room.min.x + px(2), ImGui::GetItemRectMax().y}, color::accent);
        }
        if (budget_row < calls.size() && line == loops.line_of(budget_row)) draw_budget_line(room);
    });
    if (toggled != nullptr) loops.toggle(*toggled);
}

void draw_count(const CaptureModel& model) {
    const trace::Capture& capture = model.capture();
    const FontScope font(fonts().small);
    const std::string all = count_of(capture.calls.size(), "call");
    text(model.filter != TimelineFilter()
             ? fmt::format("{} of {}", with_commas(model.rows.calls().size()), all)
             : fmt::format("{}, {} {}", all, with_commas(capture.launches),
                           capture.launches == 1 ? "launch" : "launches"),
         color::faint);
    const std::string legend = fmt::format("{} changed", icon::dot);
    if (ImGui::GetItemRectSize().x + text_width(legend) > ImGui::GetContentRegionAvail().x - px(12))
        return;
    align_right(text_width(legend));
    text(icon::dot, color::changed);
    ImGui::SameLine(0, 0);
    text(" changed", color::faint);
}

void draw_restore_button(CaptureModel& model) {
    const bool is_busy = model.restorer.is_busy();
    ImGui::BeginDisabled(is_busy);
    if (toggle_button(
            fmt::format("{}  {}###restore", icon::reset, is_busy ? "Replaying…" : "Replay to show"),
            true, color::accent_fill, ImGui::GetContentRegionAvail().x))
        model.restorer.start(model.capture().folder, model.subject.thinned);
    ImGui::EndDisabled();
    describe("restore",
             "Texels of this call were thinned out. This runs the launches that made them on the "
             "CPU, and shows the result if it has the recorded hash.");
}

void draw_footer(CaptureModel& model) {
    if (ImGui::Button(icon::earlier)) model.move_to_launch(-1);
    describe("previous_launch", "The launch before (Page Up)");
    ImGui::SameLine(0, px(2));
    if (ImGui::Button(icon::later)) model.move_to_launch(1);
    describe("next_launch", "The next launch (Page Down)");
    if (model.recording.is_live()) {
        ImGui::SameLine(0, px(6));
        if (toggle_button("Follow", model.follows)) model.follows = !model.follows;
        describe("follow", "Keep the newest observed launch selected (Space)");
    }
    ImGui::SameLine(0, px(6));
    if (!model.subject.thinned.empty()) return draw_restore_button(model);
    const std::string why_not = model.selection.call
                                    ? why_no_replay(model.capture(), *model.selection.call)
                                    : "Select a launch first.";
    const std::string label =
        fmt::format("{}  {}###replay", icon::play,
                    model.is_preparing_replay() ? "Copying…" : "Run in workbench");
    ImGui::BeginDisabled(!why_not.empty() || model.is_preparing_replay());
    if (toggle_button(label, true, color::accent_fill, ImGui::GetContentRegionAvail().x))
        model.start_replay();
    ImGui::EndDisabled();
    describe("replay", why_not.empty()
                           ? "Take this launch into the workbench, in place of its set-up: input, "
                             "sampler, grid, block and arguments.\nThis compiles and runs the "
                             "kernel source in the capture, so use it only on captures that you "
                             "trust."
                           : why_not);
}

}  // namespace

void draw_timeline(CaptureModel& model) {
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() + px(3));
    draw_timeline_filters(model);
    draw_count(model);
    Rect list = remaining_area();
    list.max.y = std::max(list.max.y - ImGui::GetFrameHeight() - px(10), list.min.y + 1);
    // With its height known beforehand, it can scroll to a row that is new in this frame.
    ImGui::SetNextWindowContentSize(
        {0, list_row_height() * static_cast<float>(model.rows.loops.line_count())});
    if (begin_plain_child("calls", list.size())) draw_calls(model);
    ImGui::EndChild();
    describe("timeline");
    draw_overview(model, list);
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() + px(2));
    draw_footer(model);
}

}  // namespace texscope::ui
