// The choice of what the panes show, and the headers that say what they do show.
#include <fmt/format.h>

#include <algorithm>

#include "trace/capture/describe.h"
#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

constexpr u64 faces = 6;

/// What the call changed, what it used, what else is alive, and the rest.
std::vector<ResourceIndex> resources_to_offer(const CaptureModel& model) {
    const trace::Capture& capture = model.capture();
    const std::vector<ResourceIndex>& used = model.subject.pictures_of_call;
    std::vector<ResourceIndex> offered = used;
    for (const bool alive : {true, false}) {
        for (ResourceIndex index = 0; index < capture.resources.size(); ++index) {
            const trace::RecordedResource& resource = capture.resources[index];
            if (resource.has_texels() && resource.is_alive_at(*model.selection.call) == alive &&
                std::count(used.begin(), used.end(), index) == 0)
                offered.push_back(index);
        }
    }
    return offered;
}

void draw_resource_picker(CaptureModel& model) {
    const std::optional<ResourceIndex> shown = model.subject.selection.resource;
    ImGui::SetNextItemWidth(px(124));
    ImGui::SetNextWindowSizeConstraints({px(380), 0}, {px(380), px(400)});
    combo("resource", shown ? trace::resource_name(model.capture(), *shown) : "No resource",
          "The array or memory that the panes show. Those that this call changed come first.", [&] {
              const std::vector<ResourceIndex> offered = resources_to_offer(model);
              const std::vector<ResourceIndex>& changed = model.call()->changed;
              if (offered.empty()) text("The program made no array and no memory.", color::muted);
              clipped_list(offered.size(), [&](std::size_t row) {
                  const bool is_changed =
                      std::count(changed.begin(), changed.end(), offered[row]) > 0;
                  std::string_view remark = is_changed ? "changed" : "used";
                  if (row >= model.subject.pictures_of_call.size()) remark = {};
                  if (resource_row(model, "resource", offered[row], shown == offered[row], remark,
                                   is_changed ? color::changed : color::faint))
                      model.choose_resource(offered[row]);
              });
          });
    ImGui::SameLine(0, px(2));
    if (toggle_button(icon::pin, model.keeps_resource, color::accent_fill, px(24)))
        model.keeps_resource = !model.keeps_resource;
    describe("keep_resource",
             "Stay on this resource, instead of turning to the one that each call changes");
}

/// Returns the new value, from 0 to `count` - 1, if it changes.
std::optional<u64> stepper(const std::string& name, u64 value, u64 count,
                           std::string_view tooltip) {
    std::optional<u64> chosen;
    ImGui::SameLine(0, px(14));
    text(name, color::muted);
    ImGui::SameLine(0, px(6));
    if (ImGui::Button((icon::previous + ("##" + name)).c_str()) && value > 0) chosen = value - 1;
    describe(name + ".previous");
    ImGui::SameLine(0, px(2));
    ImGui::SetNextItemWidth(px(84));
    const u64 first = 0;
    const u64 last = count - 1;
    u64 dragged = value;
    if (ImGui::SliderScalar(("##" + name).c_str(), ImGuiDataType_U64, &dragged, &first, &last, "",
                            ImGuiSliderFlags_NoInput))
        chosen = dragged;
    describe(name, tooltip);
    const Rect box{ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
    const float share = static_cast<float>(value + 1) / static_cast<float>(count);
    ImGui::GetWindowDrawList()->AddRectFilled({box.min.x, box.max.y - px(2)},
                                              {box.min.x + box.size().x * share, box.max.y},
                                              color::accent);
    const std::string words = fmt::format("{} of 0–{}", value, last);
    draw_text(box.centre() - ImVec2(text_width(words), ImGui::GetTextLineHeight()) * 0.5F, words,
              color::text);
    ImGui::SameLine(0, px(2));
    if (ImGui::Button((icon::next + ("##" + name)).c_str()) && value < last) chosen = value + 1;
    describe(name + ".next");
    return chosen;
}

void draw_array_pickers(CaptureModel& model, const ArrayInfo& array) {
    const Selection& shown = model.subject.selection;
    const u64 slices = model.subject.layout ? model.subject.layout->slices : 1;
    const u64 group = array.cubemap ? faces : 1;
    if (slices / group > 1) {
        const bool is_layered = array.layered || array.cubemap;
        if (const auto chosen =
                stepper(is_layered ? "layer" : "slice", shown.slice / group, slices / group,
                        is_layered ? "The layer of the layered array" : "The z of the 3D array"))
            model.selection.slice = *chosen * group + shown.slice % group;
    }
    if (array.cubemap) {
        const Choice choices[] = {{"+X"}, {"-X"}, {"+Y"}, {"-Y"}, {"+Z"}, {"-Z"}};
        ImGui::SameLine(0, px(14));
        text("face", color::muted);
        ImGui::SameLine(0, px(6));
        ImGui::SetNextItemWidth(px(180));
        if (const auto face = segmented("face", choices, shown.slice % faces))
            model.selection.slice = shown.slice / faces * faces + *face;
    }
    if (array.levels > 1) {
        if (const auto level = stepper("level", shown.level, array.levels, "The mipmap level"))
            model.selection.level = static_cast<int>(*level);
    }
}

/// Says where else the call changed texels, and leads there.
void draw_other_changes(CaptureModel& model, const Changes& changes) {
    const u64 shown = model.subject.selection.slice;
    const u64 others = changes.slices.size() - (changes.in_slice > 0 ? 1 : 0);
    if (others == 0) return;
    const ArrayInfo& array = model.capture().resources[*model.subject.selection.resource].array;
    const char* const noun = array.cubemap ? "face" : (array.layered ? "layer" : "slice");
    ImGui::SameLine(0, px(8));
    if (!link("next_changed_slice", "+ " + count_of(others, noun),
              fmt::format("{} changed in all. Go to the next {} with changes.",
                          count_of(changes.in_all_slices, "texel"), noun)))
        return;
    const auto next = std::upper_bound(changes.slices.begin(), changes.slices.end(), shown);
    model.selection.slice = next != changes.slices.end() ? *next : changes.slices.front();
}

/// Without the noun where the pane is narrow.
void draw_change_count(u64 changed, bool is_all, float right_edge) {
    const FontScope font(fonts().strong);
    const std::string whole =
        fmt::format("{}{} changed", is_all ? "all " : "", count_of(changed, "texel"));
    const bool fits = ImGui::GetCursorScreenPos().x + text_width(whole) + px(18) <= right_edge;
    badge(fits ? whole : (is_all ? "all" : with_commas(changed)) + " changed", color::changed);
}

void draw_changes(CaptureModel& model, float right_edge) {
    const std::optional<Changes>& changes = model.texels.changes();
    if (model.subject.moment.call_is_missed) {
        const std::string& why = model.call()->details().unobserved;
        badge("not observed", color::warning);
        return describe("not_observed",
                        fmt::format("No snapshot was taken after this call{}{}. The picture is the "
                                    "last one that is known.",
                                    why.empty() ? "" : ": ", why));
    }
    if (!changes) return;
    const u64 area = model.inspection->sampled_shape.size.area();
    if (changes->in_slice == 0) {
        badge("unchanged", color::muted);
    } else {
        draw_change_count(changes->in_slice, changes->in_slice == area && area > 1, right_edge);
    }
    describe("changes", fmt::format("{} of {} differ from the left in some bit",
                                    with_commas(changes->in_slice), count_of(area, "texel")));
    draw_other_changes(model, *changes);
}

}  // namespace

void draw_picture_bar(CaptureModel& model) {
    if (!model.selection.call) return;
    ImGui::AlignTextToFramePadding();
    draw_resource_picker(model);
    const Subject& subject = model.subject;
    if (!subject.selection.resource) return;
    const trace::RecordedResource& resource =
        model.capture().resources[*subject.selection.resource];
    if (subject.guess) return draw_memory_layout(model);
    draw_array_pickers(model, resource.array);
    ImGui::SameLine(0, px(14));
    const Extent size = resource.array.size_at(subject.selection.level);
    const bool is_cropped = subject.layout && (size.width > u64{1} * subject.layout->size.width ||
                                               size.height > u64{1} * subject.layout->size.height);
    std::string summary = trace::resource_summary(model.capture(), *subject.selection.resource);
    if (subject.layout && subject.layout->texel.numeric != resource.array.texel->numeric)
        summary += ", shown normalized";
    if (is_cropped) summary += "; too large to show whole, so this is its start";
    text(one_line(summary, ImGui::GetContentRegionAvail().x),
         is_cropped ? color::warning : color::muted);
}

void draw_capture_pane_header(CaptureModel& model, Side side, const Rect& area) {
    const Subject& subject = model.subject;
    const SideInspection& shown = model.inspection->sides[side];
    ImGui::PushClipRect(area.min, area.max, true);
    strong(side == left ? "Before" : "After");
    if (subject.selection.call) {
        ImGui::SameLine(0, px(6));
        text("call " + with_commas(*subject.selection.call + 1), color::muted);
    }
    if (subject.layout && shown.absence.empty() && shown.shape.format != nullptr) {
        ImGui::SameLine(0, px(10));
        if (side == right) draw_changes(model, area.max.x);
        if (side == left && subject.moment.missed) {
            badge("may be outdated", color::warning);
            describe(
                "outdated",
                fmt::format("This snapshot is from call {}. Call {} may have changed the texels "
                            "since, and was not observed.",
                            with_commas(subject.moment.before->call + 1),
                            with_commas(*subject.moment.missed + 1)));
            ImGui::SameLine(0, px(10));
        }
        const std::optional<trace::CallIndex>& ended =
            model.capture().resources[*subject.selection.resource].ended;
        const std::string shape = fmt::format(
            "{} × {}  {}{}", shown.shape.size.width, shown.shape.size.height,
            shown.shape.format->name,
            ended && ended < subject.selection.call ? "  ·  as it was when it ended" : "");
        if (side == left || (!model.texels.changes() && !subject.moment.call_is_missed))
            text(one_line(shape, area.max.x - ImGui::GetCursorScreenPos().x - px(8)), color::muted);
    }
    ImGui::PopClipRect();
}

}  // namespace texscope::ui
