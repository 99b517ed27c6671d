// The search field and the filters above the timeline.
#include <fmt/format.h>

#include <utility>

#include "trace/capture/describe.h"
#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

struct KindChip {
    trace::CallKind kind;
    const char* label;
    const char* meaning;
};

constexpr KindChip kind_chips[] = {
    {trace::CallKind::launch, "Launch", "Launches of kernels and graphs"},
    {trace::CallKind::copy, "Copy", "Copies and fills"},
    {trace::CallKind::resource, "Resource",
     "Calls that make or destroy arrays, memory and objects"},
    {trace::CallKind::interop, "Interop", "Registering, mapping and unmapping GL objects"},
    {trace::CallKind::other, "Other", "All other calls"}};

void draw_search(CaptureModel& model) {
    std::string& search = model.filter.search;
    const bool is_filtered = model.filter != TimelineFilter();
    if (model.search_focus.take()) focus_next_field();
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(is_filtered ? 28 : 0));
    const bool entered = ImGui::InputTextWithHint(
        "##search", fmt::format("{}  Search, or #number", icon::search).c_str(), &search,
        ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    describe("search",
             "Words in a call's name, kernel, arguments, error or source line. Enter goes to the "
             "next match, or after #123 to that call. (Ctrl+F)");
    const double number = search.starts_with('#') ? parse_number(search.substr(1)).value_or(0) : 0;
    if (entered && number >= 1 && number <= static_cast<double>(model.capture().calls.size())) {
        model.go_to_call(static_cast<trace::CallIndex>(number) - 1);
        model.filter = {};
    } else if (entered) {
        model.refresh();
        const Selection before = model.selection;
        model.move(1);
        if (model.selection == before && !model.rows.calls().empty())
            model.go_to_call(model.rows.calls().front());
    }
    if (!is_filtered) return;
    ImGui::SameLine(0, px(2));
    if (flat_button(icon::clear)) model.filter = {};
    describe("filter.clear", "List all calls");
}

void draw_kind_chips(std::set<trace::CallKind>& kinds) {
    float words = 0;
    for (const KindChip& chip : kind_chips) words += text_width(chip.label);
    const float padding = (ImGui::GetContentRegionAvail().x - words - 4 * px(2)) / 5;
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
    for (const KindChip& chip : kind_chips) {
        if (&chip != kind_chips) ImGui::SameLine(0, px(2));
        if (toggle_button(chip.label, kinds.contains(chip.kind), color::accent_fill,
                          text_width(chip.label) + padding) &&
            kinds.erase(chip.kind) == 0)
            kinds.insert(chip.kind);
        describe("filter." + lower_case(chip.label), chip.meaning);
    }
    ImGui::PopStyleVar();
}

void draw_resource_filter(CaptureModel& model) {
    const trace::Capture& capture = model.capture();
    std::optional<ResourceIndex>& chosen = model.filter.resource;
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
    ImGui::SetNextWindowSizeConstraints({px(320), 0}, {px(320), px(400)});
    ImGui::PushStyleColor(ImGuiCol_FrameBg, chosen ? color::accent_fill : color::control);
    ImGui::PushStyleColor(ImGuiCol_Text, chosen ? color::text : color::muted);
    combo("filter.uses", chosen ? trace::resource_name(capture, *chosen) : "Any resource",
          "Only the calls that make, use, change or end one resource", [&] {
              const FontScope font(fonts().regular);
              if (option({"Any resource"}, !chosen)) chosen.reset();
              clipped_list(capture.resources.size(), [&](std::size_t row) {
                  const auto resource = static_cast<ResourceIndex>(row);
                  if (!resource_row(model, "filter.uses", resource, chosen == resource)) return;
                  chosen = resource;
                  model.choose_resource(resource);
              });
          });
    ImGui::PopStyleColor(2);
}

}  // namespace

void draw_timeline_filters(CaptureModel& model) {
    TimelineFilter& filter = model.filter;
    const TimelineFilter before = filter;
    draw_search(model);
    const FontScope font(fonts().small);
    draw_kind_chips(filter.kinds);
    if (toggle_button("Problems", filter.only_problems))
        filter.only_problems = !filter.only_problems;
    describe("filter.problems", "Only calls that failed, or that a finding is about");
    ImGui::SameLine(0, px(2));
    if (toggle_button("Changed texels", filter.only_changes))
        filter.only_changes = !filter.only_changes;
    describe("filter.changes", "Only calls that were seen to change texels");
    ImGui::SameLine(0, px(2));
    draw_resource_filter(model);
    if (filter == before) return;
    model.refresh();
    model.scroll_to_call.set();
}

}  // namespace texscope::ui
