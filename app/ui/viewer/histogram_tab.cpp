#include <fmt/format.h>

#include "core/image/measure.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {
namespace {

void draw_bars(const Statistics& statistics, const std::array<bool, 4>& channels,
               const Range& range, float height) {
    const Rect box{ImGui::GetCursorScreenPos(),
                   ImGui::GetCursorScreenPos() + ImVec2(ImGui::GetContentRegionAvail().x, height)};
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(box.min, box.max, color::backdrop, px(4));
    u32 tallest = 1;
    for (int c = 0; c < 4; ++c) {
        if (channels[c])
            tallest =
                std::max(tallest, *std::max_element(statistics.histogram[c],
                                                    statistics.histogram[c] + histogram_bins));
    }
    const float step = (box.size().x - px(10)) / histogram_bins;
    const float floor = box.max.y - px(16);
    for (int c = 0; c < 4; ++c) {
        for (int bin = 0; bin < histogram_bins && channels[c]; ++bin) {
            if (statistics.histogram[c][bin] == 0) continue;
            // Square-root heights keep rare values visible beside a dominant one.
            const float share = std::sqrt(static_cast<float>(statistics.histogram[c][bin]) /
                                          static_cast<float>(tallest));
            const float x = box.min.x + px(4) + step * static_cast<float>(bin);
            draw.AddRectFilled({x, floor - std::max(1.0F, share * (height - px(38)))},
                               {x + std::max(step, px(2)), floor},
                               with_alpha(color::channels[c], 140));
        }
    }
    const FontScope font(fonts().small);
    const std::string high = fmt::format("{:.5g}", range[1]);
    draw_text({box.min.x + px(4), floor + 1}, fmt::format("{:.5g}", range[0]), color::faint);
    draw_text({box.max.x - text_width(high) - px(4), floor + 1}, high, color::faint);
    const std::string peak = "peak " + with_commas(tallest);
    draw_text({box.max.x - text_width(peak) - px(4), box.min.y + px(3)}, peak, color::faint);
    ImGui::Dummy(box.size());
    const int bin =
        std::clamp(static_cast<int>((ImGui::GetIO().MousePos.x - box.min.x - px(4)) / step), 0,
                   histogram_bins - 1);
    const double width = (range[1] - range[0]) / histogram_bins;
    std::string tooltip =
        fmt::format("{:.5g} to {:.5g}", range[0] + bin * width, range[0] + (bin + 1) * width);
    for (int c = 0; c < 4; ++c) {
        if (channels[c])
            tooltip +=
                fmt::format("\n{}: {}", "RGBA"[c], with_commas(statistics.histogram[c][bin]));
    }
    describe("histogram", tooltip);
}

void draw_figures(const SideInspection& shown) {
    if (!ImGui::BeginTable("figures", 6, ImGuiTableFlags_SizingStretchProp)) return;
    const FontScope font(fonts().small);
    for (const char* heading : {"", "min", "max", "mean", "NaN", "inf"}) {
        ImGui::TableNextColumn();
        text(heading, color::faint);
    }
    const Format& format = *shown.shape.format;
    for (int c = 0; c < format.channels(); ++c) {
        const ChannelStatistics& channel = shown.statistics->channel[c];
        const auto number = [&](double value, bool exact) {
            return !channel.has_finite() ? "" : fmt::format("{:.{}g}", value, exact ? 10 : 4);
        };
        const std::pair<std::string, ImU32> cells[] = {
            {std::string(1, "RGBA"[c]), color::channels[c]},
            {number(channel.minimum, format.is_integer()), color::text},
            {number(channel.maximum, format.is_integer()), color::text},
            {number(mean(channel, shown.whole.stacked()), false), color::text},
            {with_commas(channel.nans), channel.nans > 0 ? color::flags[0] : color::faint},
            {with_commas(channel.infinities),
             channel.infinities > 0 ? color::flags[1] : color::faint}};
        for (const auto& [words, shade] : cells) {
            ImGui::TableNextColumn();
            text(words, shade);
        }
    }
    ImGui::EndTable();
}

}  // namespace

void draw_histogram_tab(Model& model) {
    const Inspection& inspection = *model.inspection;
    for (const SideInspection& shown : inspection.sides) {
        if (!shown.statistics && shown.absence.empty())
            return empty_state(icon::chart, "Measuring…", "");
    }
    const float width = (ImGui::GetContentRegionAvail().x - px(10)) / 2;
    for (const Side side : {left, right}) {
        const SideInspection& shown = inspection.sides[side];
        if (side == right) ImGui::SameLine(0, px(10));
        const bool in_view = begin_plain_child(side == left ? "left" : "right", {width, 0});
        if (!shown.statistics) {
            empty_state(icon::chart, "No picture", "");
        } else if (in_view) {
            const float figures =
                px(16) * static_cast<float>(shown.shape.format->channels() + 1) + px(8);
            const ImVec2 corner = ImGui::GetCursorScreenPos();
            draw_bars(*shown.statistics, model.view.shading.channels_for(*shown.shape.format),
                      inspection.request.histogram_ranges[side],
                      std::clamp(ImGui::GetContentRegionAvail().y - figures, px(50), px(260)));
            draw_text(corner + ImVec2(px(6), px(3)), shown.name, color::muted);
            draw_figures(shown);
        }
        ImGui::EndChild();
    }
}

}  // namespace texscope::ui
