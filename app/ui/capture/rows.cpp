// Links and list rows. A capture's text is only ever drawn, and never names an ImGui item.
#include <fmt/format.h>

#include <algorithm>

#include "trace/capture/describe.h"
#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

constexpr std::size_t longest_line = 300;

std::pair<const char*, ImU32> icon_of_call(trace::CallKind kind) {
    switch (kind) {
        case trace::CallKind::launch: return {icon::play, color::good};
        case trace::CallKind::copy: return {icon::copy, color::accent};
        case trace::CallKind::resource: return {icon::cube, color::faint};
        case trace::CallKind::interop: return {icon::link, color::texture_a};
        default: return {"", color::faint};
    }
}

std::string call_tooltip(const CaptureModel& model, trace::CallIndex index) {
    const trace::Capture& capture = model.capture();
    const trace::Call& call = capture.calls[index];
    std::string tooltip = one_line(trace::call_title(capture, index), px(1200));
    for (const std::string& line :
         {trace::call_summary(capture, index), trace::place_text(capture, index)}) {
        if (!line.empty()) tooltip += "\n" + one_line(line, px(1200));
    }
    for (const ResourceIndex changed : call.changed)
        tooltip += "\nChanged " + trace::resource_name(capture, changed);
    if (trace::is_unobserved_work(call)) tooltip += "\nIts effect on texels was not observed";
    for (const Finding& finding : model.recording.findings()) {
        if (finding.call == index) tooltip += fmt::format("\n{}", rule_info(finding.rule).id);
    }
    return tooltip;
}

}  // namespace

std::string one_line(std::string_view words, float width) {
    std::string line = printable(words.substr(0, longest_line));
    std::replace(line.begin(), line.end(), '\n', ' ');
    return width < text_width("…") ? "" : fitted(line, width);
}

bool link(const std::string& name, std::string_view words, std::string_view tooltip) {
    text(one_line(words, std::max(ImGui::GetContentRegionAvail().x, px(60))), color::accent);
    describe(name, tooltip);
    if (!ImGui::IsItemHovered()) return false;
    const ImVec2 end = ImGui::GetItemRectMax();
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    ImGui::GetWindowDrawList()->AddRectFilled({ImGui::GetItemRectMin().x, end.y - 1}, end,
                                              color::accent);
    return ImGui::IsItemClicked();
}

void resource_link(CaptureModel& model, const std::string& name, ResourceIndex resource) {
    if (!link(name, trace::resource_name(model.capture(), resource),
              "Show its texels, its settings and its life"))
        return;
    model.choose_resource(resource);
    model.view.tab = Tab::resources;
}

float list_row_height() { return ImGui::GetTextLineHeightWithSpacing(); }

bool list_row(int id, bool selected) {
    ImGui::PushID(id);
    ImGui::PushStyleColor(ImGuiCol_Header, with_alpha(color::accent_fill, 150));
    if (selected)
        ImGui::PushStyleColor(ImGuiCol_HeaderHovered, with_alpha(color::accent_fill, 190));
    const bool clicked = ImGui::Selectable("", selected);
    ImGui::PopStyleColor(selected ? 2 : 1);
    ImGui::PopID();
    return clicked;
}

void clipped_list(std::size_t count, const std::function<void(std::size_t)>& draw_row) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count), list_row_height());
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) draw_row(row);
    }
}

bool resource_row(const CaptureModel& model, const std::string& name, ResourceIndex resource,
                  bool selected, std::string_view remark, ImU32 remark_color) {
    const trace::Capture& capture = model.capture();
    const Rect room = remaining_area();
    const bool clicked = list_row(static_cast<int>(resource), selected);
    const std::string title = trace::resource_name(capture, resource);
    const std::string summary = trace::resource_summary(capture, resource);
    describe(name + "." + title, summary);
    const bool is_alive =
        !model.selection.call || capture.resources[resource].is_alive_at(*model.selection.call);
    draw_text(room.min + ImVec2(px(4), 0), title, is_alive ? color::text : color::faint);
    const float start = room.min.x + text_width(title) + px(12);
    const FontScope font(fonts().small);
    const float end = room.max.x - text_width(remark) - px(4);
    draw_text({end, room.min.y + px(1)}, remark, remark_color);
    if (room.size().x > px(170) && end - start > px(40))
        draw_text({start, room.min.y + px(1)}, one_line(summary, end - start - px(6)),
                  color::muted);
    return clicked;
}

bool call_row(const CaptureModel& model, const std::string& name, trace::CallIndex index) {
    const trace::Capture& capture = model.capture();
    const trace::Call& call = capture.calls[index];
    const Rect room = remaining_area();
    const bool clicked = list_row(static_cast<int>(index), model.selection.call == index);
    const std::string number = std::to_string(index + 1);
    describe(name + "." + number, ImGui::IsItemHovered() ? call_tooltip(model, index) : "");
    const std::optional<Severity> problem = problem_at(model.recording, index);
    if (problem > Severity::note) {
        ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                                  with_alpha(color_of(*problem), 34));
    }

    float start = room.min.x;
    float end = room.max.x - px(2);
    const float small_top = room.min.y + px(1);
    {
        const FontScope font(fonts().small);
        start += px(8) * static_cast<float>(std::to_string(capture.calls.size()).size()) + px(2);
        draw_text({start - text_width(number), small_top}, number, color::faint);
        const auto [symbol, shade] = icon_of_call(call.kind);
        draw_text({start + px(7), small_top}, symbol, shade);
        start += px(24);
        const auto mark = [&](const char* sign, ImU32 tint) {
            end -= px(15);
            draw_text({end + px(8) - text_width(sign) / 2, small_top}, sign, tint);
        };
        if (!call.changed.empty()) mark(icon::dot, color::changed);
        if (trace::is_unobserved_work(call)) mark(icon::unseen, color::muted);
        if (problem) mark(icon_of(*problem), color_of(*problem));
    }
    // Red would be hard to read on the selection's blue.
    const bool failed =
        (call.result != 0 || call.details().fault != 0) && model.selection.call != index;
    const bool is_work = call.launch || call.copy || model.selection.call == index;
    {
        const FontScope font(call.launch ? fonts().strong : fonts().regular);
        const std::string title = one_line(trace::call_title(capture, index), end - start);
        draw_text({start, room.min.y}, title,
                  failed ? color::error : (is_work ? color::text : color::muted));
        start += text_width(title) + px(7);
    }
    const FontScope font(fonts().small);
    if (end - start > px(36)) {
        draw_text({start, small_top}, one_line(trace::call_summary(capture, index), end - start),
                  is_work ? color::muted : color::faint);
    }
    return clicked;
}

}  // namespace texscope::ui
