#include <fmt/format.h>

#include "ui/viewer/panels.h"

namespace texscope::ui {
namespace {

void flag(const char* name, const char* label, bool& on, std::string_view tooltip) {
    ImGui::SameLine(0, px(3));
    if (toggle_button(label, on)) on = !on;
    describe(name, tooltip);
}

void draw_channels(Shading& shading, const Format& format) {
    for (int c = 0; c < 4; ++c) {
        if (c > 0) ImGui::SameLine(0, px(2));
        const std::string label(1, "RGBA"[c]);
        ImGui::BeginDisabled(c >= format.channels());
        if (toggle_button(label, shading.channels_for(format)[c],
                          with_alpha(color::channels[c], 120), px(24))) {
            shading.channels[c] = ImGui::GetIO().KeyShift || !shading.channels[c];
            for (int other = 0; other < 4 && ImGui::GetIO().KeyShift; ++other)
                shading.channels[other] = other == c;
        }
        ImGui::EndDisabled();
        describe(
            "channel." + label,
            c >= format.channels() ? fmt::format("{} has no such channel", format.name)
            : c == 3
                ? "Show alpha, as transparency over a checkerboard. Shift-click shows it alone."
                : "Show this channel. Shift-click shows it alone.");
    }
}

void draw_range(Model& model, const Format& format) {
    Shading& shading = model.view.shading;
    for (const std::size_t end : {0U, 1U}) {
        ImGui::SameLine(0, px(end == 0 ? 12 : 2));
        ImGui::SetNextItemWidth(px(58));
        Range range = shading.range_for(format);
        const auto typed = text_field(
            end == 0 ? "black_point" : "white_point", fmt::format("{:.4g}", range[end]),
            end == 0 ? "The value that is shown as black. Clear it for the format's own range."
                     : "The value that is shown as white");
        if (!typed) continue;
        range[end] = parse_number(*typed).value_or(NAN);
        model.view.follow_range = false;
        model.view.left_range.reset();
        if (trim(*typed).empty()) {
            shading.range.reset();
        } else if (std::isfinite(static_cast<float>(range[end])) && range[0] != range[1]) {
            shading.range = range;
        } else {
            model.log.error("view",
                            "the black and white points must be two different finite numbers");
        }
    }
    ImGui::SameLine(0, px(2));
    if (toggle_button("Auto", model.view.follow_range)) model.fit_range();
    describe("fit_range", "Set the black and white points to the least and greatest value (N)");
}

}  // namespace

void draw_display_bar(Model& model) {
    const auto& sides = model.inspection->sides;
    if (sides[left].shape.format == nullptr) return;
    const Format& format =
        *sides[sides[left].shape.format->channels() > sides[right].shape.format->channels() ? left
                                                                                            : right]
             .shape.format;
    Shading& shading = model.view.shading;
    draw_channels(shading, format);
    draw_range(model, *sides[right].shape.format);

    const std::array<bool, 4> channels = shading.channels_for(format);
    const bool single = std::count(channels.begin(), channels.end(), true) == 1;
    ImGui::SameLine(0, px(12));
    ImGui::SetNextItemWidth(px(74));
    ImGui::BeginDisabled(!single);
    combo(
        "color_map", name_of(shading.color_map),
        single ? "The colours of a single channel" : "Colour maps apply when one channel is shown",
        [&] {
            for (const ColorMap map :
                 {ColorMap::grey, ColorMap::heat, ColorMap::ocean, ColorMap::diverging}) {
                if (option({std::string(name_of(map))}, map == shading.color_map))
                    shading.color_map = map;
            }
        });
    ImGui::EndDisabled();
    flag("srgb", "sRGB", shading.srgb,
         "Take the values as linear light, and encode them as sRGB for display");
    flag("flip_y", "Flip Y", model.view.camera.flip_y, "Show row 0 at the bottom, as GL does");
    flag("surround", "Surround", shading.surround,
         "Fill the area around the input as its address modes do");
    flag("difference", "Difference", shading.difference,
         "On the right, show how it differs from the left");
    ImGui::SameLine(0, px(9));
    ImGui::Dummy({0, 0});
    flag("non_finite", "NaN", shading.non_finite, "Mark NaN in magenta and infinity in cyan");
    flag("negative", "Negative", shading.negative, "Mark values below zero in blue");
    if (model.inspection->marks_are_changes) {
        flag("changed", "Changed", shading.faults, "Outline the texels that this call changed");
    } else {
        flag("faults", "Faults", shading.faults,
             "Hatch the texels that the checks found unwritten, written twice, or read while "
             "written");
    }

    align_right(px(78));
    if (toggle_button("Fit", model.view.fit, color::accent_fill, px(38))) model.view.fit = true;
    describe("fit", "Fit the textures to the panes (F)");
    ImGui::SameLine(0, px(2));
    if (toggle_button("1:1", !model.view.fit && model.view.camera.zoom == 1, color::accent_fill,
                      px(38)))
        model.zoom_to(1);
    describe("actual_size", "One texel to a pixel (Ctrl+0)");
}

}  // namespace texscope::ui
