#include <fmt/format.h>

#include "core/image/value_text.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {
namespace {

void step_line(std::string_view label, ImU32 shade, std::string_view words) {
    strong(label, shade);
    ImGui::SameLine(px(30));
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
    std::optional<std::array<float, 2>>& at = model.view.probe;
    ImGui::AlignTextToFramePadding();
    mono(fmt::format("tex2D<{}>({},",
                     fetch_type(*inspection.sampled_shape.format, inspection.sampler.read_mode),
                     inspection.sides[inspection.sampled == input_key ? left : right].name));
    for (const std::size_t axis : {0U, 1U}) {
        ImGui::SameLine(0, px(4));
        ImGui::SetNextItemWidth(px(96));
        const auto typed =
            text_field(axis == 0 ? "probe_x" : "probe_y", at ? fmt::format("{}", (*at)[axis]) : "",
                       "As tex2D gets it; nan and inf are allowed", axis == 0 ? "x" : "y");
        const std::optional<double> number = typed ? parse_number(*typed) : std::nullopt;
        if (number && !at) at.emplace();
        if (number) (*at)[axis] = static_cast<float>(*number);
    }
    ImGui::SameLine(0, px(2));
    mono(")");
    const std::optional<Probe>& probe = inspection.probe;
    if (!probe) {
        if (at && !is_accepted(*inspection.sampled_shape.format, inspection.sampler))
            return empty_state(icon::warning, "CUDA refuses this sampler", "The log says why.");
        return empty_state(icon::crosshairs, "Why did tex2D return that?",
                           "Shift-click the picture, inside it or outside, or type coordinates "
                           "above,\nto see the texels, their weights and the arithmetic.");
    }
    draw_result(*probe);
    draw_tap_table(probe->taps, probe->shape.format->layout);
    ImGui::Separator();
    step_line("x", color::text, probe->axis_steps[0]);
    step_line("y", color::text, probe->axis_steps[1]);
    for (std::size_t c = 0; c < probe->channel_steps.size(); ++c)
        step_line(std::string(1, "RGBA"[c]), color::channels[c], probe->channel_steps[c]);
}

}  // namespace texscope::ui
