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
    const TexelLayout fetched = probe.result_layout();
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

void draw_gradient_fields(FetchForm& form, int axes) {
    for (int i = 0; i < 2; ++i) {
        const std::string name = i == 0 ? "dPdx" : "dPdy";
        // The first goes on a new line unless both fit.
        const float width = px(48.0F + 68.0F * static_cast<float>(axes));
        if (fits_on_line(i == 0 ? 2 * width : width)) ImGui::SameLine(0, px(10));
        ImGui::AlignTextToFramePadding();
        mono(name, color::muted);
        for (int axis = 0; axis < axes; ++axis) {
            ImGui::SameLine(0, px(4));
            ImGui::SetNextItemWidth(px(64));
            const auto typed = text_field(
                fmt::format("probe_{}_{}", name, "xyz"[axis]), fmt::to_string(form.along[i][axis]),
                fmt::format("How {} changes to the next pixel along {}", "xyz"[axis], "xy"[i]));
            if (const auto number = typed ? parse_number(*typed) : std::nullopt)
                form.along[i][axis] = static_cast<float>(*number);
        }
    }
}

/// Returns the form that is probed: the chosen one, if the texture has it.
FetchForm::Kind draw_form(FetchForm& form, const Shape& shape) {
    using Kind = FetchForm::Kind;
    const auto choice = [&](Kind kind, const char* tooltip) {
        return Choice{std::string(name_of(kind)), tooltip,
                      std::string(why_lacks_form(shape, kind))};
    };
    const Choice kinds[] = {
        choice(Kind::plain, "A fetch at coordinates, and at a level if there are several"),
        choice(Kind::gradients,
               "The Grad functions: gradients choose the level and any anisotropy"),
        choice(Kind::gather, "tex2Dgather: one channel of the four texels around the place")};
    const Kind shown = why_lacks_form(shape, form.kind).empty() ? form.kind : Kind::plain;
    ImGui::SetNextItemWidth(px(228));
    if (const auto picked = segmented("probe_form", kinds, static_cast<std::size_t>(shown)))
        form.kind = static_cast<Kind>(*picked);
    if (shown == Kind::gradients) draw_gradient_fields(form, coordinates_of(shape.geometry));
    if (shown != Kind::gather) return shown;
    const Choice channels[] = {
        {"R", "comp = 0"}, {"G", "comp = 1"}, {"B", "comp = 2"}, {"A", "comp = 3"}};
    ImGui::SameLine(0, px(10));
    ImGui::SetNextItemWidth(px(120));
    if (const auto picked = segmented("probe_channel", channels, form.channel))
        form.channel = static_cast<int>(*picked);
    return shown;
}

}  // namespace

void draw_tap_table(const std::vector<Tap>& taps, TexelLayout layout) {
    if (!ImGui::BeginTable("taps", 3, ImGuiTableFlags_SizingFixedFit)) return;
    const std::vector<std::string> weights = tap_weight_texts(taps);
    for (auto weight = weights.begin(); const Tap& tap : taps) {
        const ImU32 shade = tap.weight > 0 ? color::muted : color::faint;
        ImGui::TableNextColumn();
        mono(*weight++, tap.weight > 0 ? color::warning : color::faint);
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
    const FetchForm::Kind form = draw_form(model.view.probe_form, inspection.sampled_shape);
    const std::string function = fetch_function(inspection.sampled_shape, form);
    const std::vector<std::string_view> names = fetch_parameters(function);
    ImGui::AlignTextToFramePadding();
    mono(fmt::format(
        "{}<{}>({},", function,
        fetch_type(*inspection.sampled_shape.format, inspection.sampler.read_mode, form),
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
    mono(form == FetchForm::Kind::plain ? ")" : ", ...)");
    const std::optional<Probe>& probe = inspection.probe;
    if (!probe) {
        if (at && !is_accepted(*inspection.sampled_shape.format, inspection.sampler))
            return empty_state(icon::warning, "CUDA refuses this sampler", "The log says why.");
        return empty_state(icon::crosshairs, "Why did " + function + " return that?",
                           "Shift-click the picture, inside it or outside, or type coordinates "
                           "above,\nto see the texels, their weights and the arithmetic.");
    }
    draw_result(*probe);

    // The dozens of taps that anisotropy can have would push the reasons for them out of sight.
    const bool has_many_taps = probe->taps.size() > 8;
    if (!has_many_taps) draw_tap_table(probe->taps, probe->shape.format->layout);
    ImGui::Separator();
    for (const auto& [about, line] : probe->axis_steps) step_line(about, color::text, line);
    if (has_many_taps) draw_tap_table(probe->taps, probe->shape.format->layout);
    for (std::size_t c = 0; c < probe->channel_steps.size(); ++c)
        step_line(probe->step_name(c), color::channels[c], probe->channel_steps[c]);
}

}  // namespace texscope::ui
