// A capture's History tab: the pinned texel in each snapshot.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/image/value_text.h"
#include "trace/capture/describe.h"
#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

constexpr std::size_t most_plotted = 600;

/// The last point at or before the selected call; -1 if there is none.
i64 current_point(const CaptureModel& model, const std::vector<TrackPoint>& points) {
    return std::partition_point(
               points.begin(), points.end(),
               [&](const TrackPoint& point) { return point.call <= model.selection.call; }) -
           points.begin() - 1;
}

/// Without turning to another resource or level that the call changed.
void go_to(CaptureModel& model, trace::CallIndex call) {
    Selection selection = model.selection;
    selection.call = call;
    model.go_to_call(call);
    model.selection = selection;
}

void draw_point(CaptureModel& model, const TexelTrack& track, std::size_t row, bool is_current) {
    const TrackPoint& point = track.points()[row];
    const Rect room = remaining_area();
    if (list_row(static_cast<int>(row), is_current)) go_to(model, point.call);
    describe(fmt::format("history.{}", row));
    const std::optional<Words>& earlier = row > 0 ? track.points()[row - 1].stored : std::nullopt;
    const bool is_same =
        point.stored && earlier && std::memcmp(&*earlier, &*point.stored, sizeof(Words)) == 0;
    const ImU32 dim = is_current ? color::text : color::faint;
    const float column = std::min(px(220), room.size().x * 0.42F);
    const std::string number = with_commas(point.call + 1);
    draw_text(room.min + ImVec2(px(4), 0), number, dim);
    const float indent = std::max(px(36), text_width(number) + px(12));
    draw_text(
        room.min + ImVec2(indent, 0),
        one_line((point.after ? "" : "before ") + trace::call_title(model.capture(), point.call),
                 column - indent - px(8)),
        is_same || is_current ? dim : color::muted);
    const FontScope font(fonts().mono);
    std::string value = point.is_read ? "the snapshot cannot be read" : "…";
    if (point.stored) value = texel_value_text(track.format()->layout, *point.stored, 5);
    draw_text(room.min + ImVec2(column, 0), one_line(value, room.size().x - column),
              is_same || !point.stored ? dim : color::text);
}

}  // namespace

void draw_track_plot(CaptureModel& model, const TexelTrack& track, const Rect& box) {
    const std::vector<TrackPoint>& points = track.points();
    std::vector<TrailPoint> trail;
    const std::size_t stride = points.size() / most_plotted + 1;
    for (std::size_t i = 0; i < points.size(); i += stride) {
        if (points[i].stored) trail.push_back({points[i].call, *points[i].stored});
    }
    if (trail.size() < 2 || box.size().x < 1 || box.size().y < 1)
        return empty_state(icon::chart, track.is_reading() ? "Reading…" : "Nothing to plot", "");
    plot_trail(trail, *track.format(), model.view.shading, box,
               fmt::format("calls {} to {}", with_commas(trail.front().step + 1),
                           with_commas(trail.back().step + 1)));
    const auto last = static_cast<float>(trail.size() - 1);
    const auto reached = std::count_if(trail.begin(), trail.end(), [&](const TrailPoint& point) {
        return point.step <= model.selection.call;
    });
    if (reached > 0) {
        const float x = box.min.x + (box.size().x - 1) * static_cast<float>(reached - 1) / last;
        ImGui::GetWindowDrawList()->AddRectFilled({x, box.min.y}, {x + 1, box.max.y},
                                                  with_alpha(color::text, 150));
    }
    ImGui::SetCursorScreenPos(box.min);
    ImGui::InvisibleButton("plot", box.size());
    describe("history.plot", "The texel in each snapshot. Click or drag to go to a call.");
    if (!ImGui::IsItemActive()) return;
    const float share =
        std::clamp((ImGui::GetIO().MousePos.x - box.min.x) / box.size().x, 0.0F, 1.0F);
    go_to(model, static_cast<trace::CallIndex>(trail[std::lround(share * last)].step));
}

void draw_track_tab(CaptureModel& model, const TexelTrack& track) {
    const std::vector<TrackPoint>& points = track.points();
    if (points.empty())
        return empty_state(icon::history, "When did this texel change?",
                           "Right-click a texel to see its value in each snapshot,\nand the call "
                           "that left it there.");
    strong(fmt::format("({}, {})", model.view.pin->x, model.view.pin->y));
    ImGui::SameLine();
    text(fmt::format("of {} in {}{}",
                     trace::resource_name(model.capture(), *model.subject.selection.resource),
                     count_of(points.size(), "snapshot"), track.is_reading() ? "; reading…" : ""),
         color::muted);
    if (points.size() > 2) {
        Rect box = remaining_area();
        box.max.y = box.min.y + std::clamp(box.size().y * 0.4F, px(60), px(160));
        if (begin_plain_child("plot", box.size())) draw_track_plot(model, track, box);
        ImGui::EndChild();
    }
    ImGui::SetNextWindowContentSize({0, list_row_height() * static_cast<float>(points.size())});
    if (begin_plain_child("points", {0, 0})) {
        const i64 current = current_point(model, points);
        // Each new selection is brought into view once, unless it was made here.
        int& revealed = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("revealed"), -1);
        if (revealed != current && !ImGui::IsWindowHovered()) {
            ImGui::SetScrollY(
                std::max(0.0F, list_row_height() * (static_cast<float>(current) + 0.5F) -
                                   ImGui::GetWindowHeight() / 2));
        }
        revealed = static_cast<int>(current);
        clipped_list(points.size(), [&](std::size_t row) {
            draw_point(model, track, row, static_cast<i64>(row) == current);
        });
    }
    ImGui::EndChild();
}

}  // namespace texscope::ui
