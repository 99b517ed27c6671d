// Each resource, with its settings and its life.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "trace/capture/describe.h"
#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

constexpr std::size_t most_related = 6;

void draw_list(CaptureModel& model, ResourceIndex described) {
    if (model.scroll_to_described.take()) {
        ImGui::SetScrollY(std::max(0.0F, list_row_height() * static_cast<float>(described) -
                                             ImGui::GetWindowHeight() / 2));
    }
    clipped_list(model.capture().resources.size(), [&](std::size_t row) {
        const auto resource = static_cast<ResourceIndex>(row);
        if (!resource_row(model, "resources", resource, resource == described)) return;
        model.choose_resource(resource);
        model.scroll_to_described.clear();
    });
}

/// Stays on this line, unless `next` does not fit in it.
void continue_line(std::string_view next) {
    if (fits_on_line(px(10) + text_width(next))) ImGui::SameLine(0, px(10));
}

void draw_relations(CaptureModel& model, const trace::RecordedResource& resource) {
    const auto relation = [&](std::string_view words, std::span<const ResourceIndex> others) {
        if (others.empty()) return;
        text(words, color::muted);
        for (const ResourceIndex other : others.first(std::min(others.size(), most_related))) {
            const std::string name = trace::resource_name(model.capture(), other);
            continue_line(name);
            resource_link(model, "related." + name, other);
        }
        if (others.size() <= most_related) return;
        const std::string more = "and " + with_commas(others.size() - most_related) + " more";
        continue_line(more);
        text(more, color::muted);
    };
    if (resource.parent) relation("mapped from", {&*resource.parent, 1});
    if (resource.is_view() && resource.view.target)
        relation("made on", {&*resource.view.target, 1});
    relation("reached through", resource.objects);
}

void draw_settings(const trace::Capture& capture, ResourceIndex resource) {
    if (!ImGui::BeginTable("settings", 3, ImGuiTableFlags_SizingFixedFit)) return;
    ImGui::TableSetupColumn("setting");
    ImGui::TableSetupColumn("requested", ImGuiTableColumnFlags_WidthStretch, 1);
    ImGui::TableSetupColumn("in effect", ImGuiTableColumnFlags_WidthStretch, 1);
    for (const char* heading : {"", "requested", "in effect"}) {
        ImGui::TableNextColumn();
        text(heading, color::faint);
    }
    std::string last_reason;
    for (const trace::ResourceSetting& setting : trace::settings_of(capture, resource)) {
        ImGui::TableNextColumn();
        text(setting.name, color::muted);
        ImGui::TableNextColumn();
        wrapped(setting.requested);
        ImGui::TableNextColumn();
        if (setting.in_effect.empty()) {
            text("the same", color::faint);
            continue;
        }
        wrapped(setting.in_effect, color::warning);
        describe("in_effect." + setting.name, setting.why);
        if (std::exchange(last_reason, setting.why) == setting.why) continue;
        const FontScope font(fonts().small);
        wrapped(setting.why, color::muted);
    }
    ImGui::EndTable();
}

void draw_details(CaptureModel& model, ResourceIndex index) {
    const trace::Capture& capture = model.capture();
    const trace::RecordedResource& resource = capture.resources[index];
    strong(trace::resource_name(capture, index));
    ImGui::SameLine(0, px(8));
    text(one_line(trace::resource_summary(capture, index), ImGui::GetContentRegionAvail().x),
         color::muted);
    draw_relations(model, resource);
    draw_settings(capture, index);
    ImGui::Separator();
    text(fmt::format("{}{}", count_of(resource.life.size(), "call"),
                     resource.ended ? "" : "; it was not destroyed"),
         color::faint);
    ImGui::SameLine(0, px(10));
    if (link("life.filter", "list in the timeline", "List only the calls that concern it")) {
        model.filter = {.resource = index};
        model.scroll_to_call.set();
    }
    clipped_list(resource.life.size(), [&](std::size_t row) {
        if (!call_row(model, "life", resource.life[row])) return;
        model.go_to_call(resource.life[row]);
        model.choose_resource(index);
        model.scroll_to_described.clear();
    });
}

}  // namespace

void draw_resources_tab(CaptureModel& model) {
    const std::size_t count = model.capture().resources.size();
    if (count == 0)
        return empty_state(icon::cube, "No resources",
                           "The program made no array, memory, object or GL registration.");
    const ResourceIndex described = model.described.value_or(model.selection.resource.value_or(0));
    ImGui::SetNextWindowContentSize({0, list_row_height() * static_cast<float>(count)});
    if (begin_plain_child("list", {std::max(px(118), ImGui::GetContentRegionAvail().x * 0.22F), 0}))
        draw_list(model, described);
    ImGui::EndChild();
    ImGui::SameLine(0, px(10));
    if (begin_plain_child("details", {0, 0})) draw_details(model, described);
    ImGui::EndChild();
    describe("resource_details");
}

void draw_sampler_choice(CaptureModel& model) {
    const Subject& subject = model.subject;
    if (!subject.selection.texture)
        return wrapped("No texture object reads this, so the sampler is point and clamp.",
                       color::muted);
    const ResourceIndex texture = *subject.selection.texture;
    ImGui::SetNextItemWidth(px(110));
    ImGui::SetNextWindowSizeConstraints({px(340), 0}, {px(340), px(300)});
    combo("sampler_of", trace::resource_name(model.capture(), texture),
          "The texture object whose sampler is used", [&] {
              clipped_list(subject.textures.size(), [&](std::size_t row) {
                  const ResourceIndex one = subject.textures[row];
                  if (resource_row(model, "sampler_of", one, one == texture))
                      model.selection.texture = one;
              });
          });
    const trace::RecordedResource& target = model.capture().resources[*subject.selection.resource];
    const bool is_flat = target.kind == ResourceKind::memory
                             ? subject.guess->is_declared
                             : target.array.size.height > 0 && target.array.size.depth == 0 &&
                                   target.array.levels == 1;
    ImGui::SameLine();
    text(one_line((is_flat ? "" : "as a 2D fetch in this picture; ") +
                      trace::resource_summary(model.capture(), texture),
                  ImGui::GetContentRegionAvail().x),
         color::muted);
}

}  // namespace texscope::ui
