#include <fmt/format.h>

#include "core/image/value_text.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {
namespace {

void draw_readout(const SideInspection& shown, const Readout& readout) {
    const TexelLayout layout = shown.shape.format->layout;
    for (int c = 0; c < layout.channels; ++c) {
        ImGui::TableNextColumn();
        if (c == 0) text(shown.name, color::muted);
        ImGui::TableNextColumn();
        mono(std::string(1, "RGBA"[c]), color::channels[c]);
        ImGui::TableNextColumn();
        mono(bits_text(layout, readout.stored.word[c]), color::muted);
        ImGui::TableNextColumn();
        // A normalized format stores whole numbers, which stand for the fractions that a fetch
        // gives.
        TexelLayout stored = layout;
        if (layout.numeric != Numeric::floating)
            stored.numeric = layout.is_signed_integer() ? Numeric::sint : Numeric::uint;
        mono(value_text(stored, readout.stored.word[c]));
        ImGui::TableNextColumn();
        mono(readout.fetched
                 ? value_text(fetched_layout(layout, readout.read_mode), readout.fetched->word[c])
                 : "");
    }
}

}  // namespace

void plot_trail(std::span<const TrailPoint> trail, const Format& format, const Shading& shading,
                const Rect& box, std::string_view caption) {
    const std::array<bool, 4> channels = shading.channels_for(format);
    ChannelStatistics range;
    for (const TrailPoint& point : trail) {
        for (int c = 0; c < 4; ++c) {
            if (channels[c]) range.add(channel_value(format.layout, point.stored.word[c]));
        }
    }
    if (!range.has_finite()) return empty_state(icon::chart, "No finite value", "");
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(box.min, box.max, color::backdrop, px(4));
    const double span = range.maximum - range.minimum;
    for (int c = 0; c < 4; ++c) {
        for (std::size_t i = 0; i < trail.size() && channels[c]; ++i) {
            const double value = channel_value(format.layout, trail[i].stored.word[c]);
            const auto level = static_cast<float>(span > 0 ? (value - range.minimum) / span : 0.5);
            if (std::isfinite(value)) {
                draw.PathLineTo({box.min.x + box.size().x * static_cast<float>(i) /
                                                 static_cast<float>(trail.size() - 1),
                                 box.max.y - px(20) - level * (box.size().y - px(40))});
            }
            if (!std::isfinite(value) || i + 1 == trail.size())
                draw.PathStroke(color::channels[c], 0, px(1.5F));
        }
    }
    const FontScope font(fonts().small);
    draw_text(box.min + ImVec2(px(5), px(2)), fmt::format("{:.6g}", range.maximum), color::muted);
    draw_text({box.min.x + px(5), box.max.y - px(17)}, fmt::format("{:.6g}", range.minimum),
              color::muted);
    draw_text({box.max.x - text_width(caption) - px(5), box.min.y + px(2)}, caption, color::faint);
}

void draw_trail(const Model& model) {
    const Inspection& inspection = *model.inspection;
    const std::vector<TrailPoint>& trail = inspection.trail;
    if (trail.size() < 2) return empty_state(icon::chart, "No plot yet", "Run some steps.");
    plot_trail(trail, *inspection.sides[right].shape.format, model.view.shading, remaining_area(),
               fmt::format("steps {} to {}", with_commas(trail.front().step),
                           with_commas(trail.back().step)));
}

void draw_texel_tab(Model& model, const std::function<void()>& draw_plot) {
    const auto& sides = model.inspection->sides;
    const bool pinned = sides[left].pin || sides[right].pin;
    const auto readout_on = [&](Side side) -> const std::optional<Readout>& {
        return pinned ? sides[side].pin : sides[side].hover;
    };
    const Side leading = readout_on(right) ? right : left;
    const std::optional<Readout>& any = readout_on(leading);
    if (!any)
        return empty_state(icon::pin, "No texel is pinned",
                           "Right-click a texel to see its bits and values, and to plot it over "
                           "time.\nThe arrow keys then move the pin.");

    const float table_width =
        pinned ? std::max(px(350), ImGui::GetContentRegionAvail().x * 0.5F) : 0;
    if (begin_plain_child("values", {table_width, 0}) &&
        ImGui::BeginTable("readout", 5, ImGuiTableFlags_SizingFixedFit)) {
        ImGui::TableNextColumn();
        strong(sides[leading].text_of(any->texel));
        for (const char* heading : {"", "bits", "stored", "fetched"}) {
            ImGui::TableNextColumn();
            text(heading, color::faint);
        }
        describe("fetched", "What a fetch returns at the texel's centre");
        for (const Side side : {left, right}) {
            if (readout_on(side)) draw_readout(sides[side], *readout_on(side));
        }
        ImGui::EndTable();
    }
    ImGui::EndChild();
    if (!pinned) return;
    ImGui::SameLine();
    if (begin_plain_child("plot", {0, 0})) draw_plot();
    ImGui::EndChild();
}

}  // namespace texscope::ui
