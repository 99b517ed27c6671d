#include <fmt/format.h>

#include "core/image/value_text.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {
namespace {

void step_line(std::string_view label, ImU32 shade, std::string_view words) {
    strong(label, shade);
    ImGui::SameLine(std::max(px(30), text_width(label) + px(12)));
    wrapped(words, color::muted);
}

void draw_result(const Probe& probe) {
    const TexelLayout fetched = fetched_layout(probe.shape.format->layout, probe.sampler.read_mode);
    const auto row = [&](const char* label, const Words& words, ImU32 shade) {
        text(label, color::muted);
        ImGui::SameLine(px(78));
        mono(texel_value_text(fetched, words), shade);
        describe(std::string("probe.") + label, "bits " + texel_bits_text(fetched, words));
    };
    row("model", probe.model, color::text);
    if (!probe.hardware) return;
    const bool same =
        texel_bits_text(fetched, *probe.hardware) == texel_bits_text(fetched, probe.model);
    row("hardware", *probe.hardware, same ? color::text : color::error);
    ImGui::SameLine();
    text(same ? "the same bits" : "other bits", same ? color::good : color::error);
}

}  // namespace

void draw_tap_table(const std::vector<Tap>& taps, TexelLayout layout) {
    if (!ImGui::BeginTable("taps", 3, ImGuiTableFlags_SizingFixedFit)) return;
    for (const Tap& tap : taps) {
        const ImU32 shade = tap.weight > 0 ? color::muted : color::faint;
        ImGui::TableNextColumn();
        mono(fmt::format("{:>3}/256", tap.weight), tap.weight > 0 ? color::warning : color::faint);
        ImGui::TableNextColumn();
        mono(tap_place_text(tap), shade);
        ImGui::TableNextColumn();
        mono(texel_value_text(layout, tap.stored, 5), shade);
    }
    ImGui::EndTable();
}

void draw_sampler_tab(Model& model) {
    const Inspection& inspection = *model.inspection;
    std::optional<std::array<double, 5>>& at = model.view.probe;
    const std::string function = fetch_function(inspection.sampled_shape);
    const std::vector<std::string_view> names = fetch_parameters(function);
    ImGui::AlignTextToFramePadding();
    mono(fmt::format("{}<{}>({},", function,
                     fetch_type(*inspection.sampled_shape.format, inspection.sampler.read_mode),
                     inspection.sampled_name));
    for (std::size_t i = 0; i < names.size(); ++i) {
        const float width = px(names.size() > 2 ? 72 : 96);
        if (fits_on_line(width + px(16))) ImGui::SameLine(0, px(4));
        ImGui::SetNextItemWidth(width);
        const std::string name(names[i]);
        const bool is_whole = name == "layer" || name == "index";
        const std::string shown = !at ? ""
                                      : (is_whole ? fmt::to_string((*at)[i])
                                                  : fmt::to_string(static_cast<float>((*at)[i])));
        const auto typed = text_field(
            "probe_" + name, shown,
            fmt::format("{}, as {} gets it; nan and inf are allowed", name, function), name);
        const std::optional<double> number = typed ? parse_number(*typed) : std::nullopt;
        if (number && !at) at.emplace();
        if (number) (*at)[i] = *number;
    }
    ImGui::SameLine(0, px(2));
    mono(")");
    const std::optional<Probe>& probe = inspection.probe;
    if (!probe) {
        if (at && !is_accepted(*inspection.sampled_shape.format, inspection.sampler))
            return empty_state(icon::warning, "CUDA refuses this sampler", "The log says why.");
        return empty_state(icon::crosshairs, "Why did " + function + " return that?",
                           "Shift-click the picture, inside it or outside, or type coordinates "
                           "above,\nto see the texels, their weights and the arithmetic.");
    }
    draw_result(*probe);

    draw_tap_table(probe->taps, probe->shape.format->layout);
    ImGui::Separator();
    for (const auto& [about, line] : probe->axis_steps) step_line(about, color::text, line);
    for (std::size_t c = 0; c < probe->channel_steps.size(); ++c)
        step_line(std::string(1, "RGBA"[c]), color::channels[c], probe->channel_steps[c]);
}

}  // namespace texscope::ui
