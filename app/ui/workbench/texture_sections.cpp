// The sidebar's Device, Texture and Sampler sections.
#include <fmt/format.h>

#include "ui/widgets/format_picker.h"
#include "ui/workbench/panels.h"

namespace texscope::ui {
namespace {

void size_picker(WorkbenchModel& model, const std::string& key, const std::optional<Size>& chosen,
                 Size in_effect, const std::string& automatic) {
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(24));
    if (const auto typed =
            text_field(key, to_string(chosen.value_or(in_effect)),
                       "Width x height in texels, as given to glTexImage2D or cudaMallocArray")) {
        model.attempt([&] {
            if (!trim(*typed).empty()) parse_size(*typed, "the size");
            model.set(key, *typed);
        });
    }
    ImGui::SameLine(0, px(2));
    ImGui::SetNextItemWidth(px(22));
    combo(key + "_presets", "", "Common sizes", [&] {
        if (option({automatic}, !chosen)) model.set(key, "");
        for (const char* size : {"8x8", "64x64", "256x256", "512x512", "1024x1024", "1920x1080",
                                 "3840x2160", "4096x4096"}) {
            if (option({size}, chosen && to_string(*chosen) == size)) model.set(key, size);
        }
    });
}

bool address_picker(const std::string& name, Address& mode, bool normalized, float width) {
    const Address before = mode;
    const char* const meanings[] = {"cudaAddressModeWrap: the texture repeats",
                                    "cudaAddressModeClamp: the edge texels go on",
                                    "cudaAddressModeMirror: the texture repeats, mirrored",
                                    "cudaAddressModeBorder: the border colour lies outside"};
    ImGui::SetNextItemWidth(width);
    combo(name, name_of(mode),
          name.ends_with('x') ? "cudaTextureDesc::addressMode[0], along x"
                              : "cudaTextureDesc::addressMode[1], along y",
          [&] {
              for (const Address one :
                   {Address::wrap, Address::clamp, Address::mirror, Address::border}) {
                  const bool ignored = effective_address(one, normalized) != one;
                  const std::string tooltip = fmt::format(
                      "{}{}", meanings[static_cast<int>(one)],
                      ignored ? ". Without normalized coordinates, CUDA silently clamps instead."
                              : "");
                  if (option({std::string(name_of(one)), tooltip}, one == mode)) mode = one;
              }
          });
    return mode != before;
}

void draw_border(SamplerChoice& choice) {
    const std::span<float> border = choice.fields.border;
    const bool used =
        choice.fields.address_x == Address::border || choice.fields.address_y == Address::border;
    form_row("Border");
    ImGui::BeginDisabled(!used);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemInnerSpacing, {px(2), px(2)});
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(24));
    bool changed = ImGui::DragScalarN("##border", ImGuiDataType_Float, border.data(), 4, 0.005F,
                                      nullptr, nullptr, "%.2g", ImGuiSliderFlags_NoRoundToFormat);
    describe(
        "border",
        used ? "cudaTextureDesc::borderColor. An integer format takes the low bits of each float."
             : "cudaTextureDesc::borderColor applies with the address mode 'border'");
    ImGui::PopStyleVar();
    ImGui::SameLine(0, px(2));
    changed = ImGui::ColorEdit4("##swatch", border.data(),
                                ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_Float |
                                    ImGuiColorEditFlags_AlphaBar | ImGuiColorEditFlags_NoTooltip) ||
              changed;
    ImGui::EndDisabled();
    if (changed) choice.chosen |= SamplerChoice::border;
}

void draw_own_samplers(Settings& settings) {
    for (const auto& [name, own] : std::map(settings.own_samplers)) {
        const std::string words =
            fmt::format("{}: {}, {}{}", printable(name), name_of(own.filter),
                        name_of(own.address_x), own.normalized ? ", normalized" : "");
        if (flat_button(fmt::format("{}  {}###own.{}", icon::reset,
                                    fitted(words, ImGui::GetContentRegionAvail().x - px(40)),
                                    name)))
            settings.own_samplers.erase(name);
        describe("own_sampler." + name,
                 "This texture has a sampler of its own. Click to give it the one above.");
    }
}

}  // namespace

void draw_device_section(WorkbenchModel& model) {
    if (!section("Device")) return;
    const Snapshot& snapshot = *model.snapshot;
    form_row("Runs on");
    combo(
        "device", snapshot.device.name,
        "cudaSetDevice, or the CPU. The texels are kept when it changes.", [&] {
            for (const DeviceInfo& device : snapshot.devices.cuda) {
                if (option({device.id + "  " + device.name}, device.id == snapshot.device.id))
                    model.settings.device = device.id;
            }
            if (snapshot.devices.cuda.empty())
                option({"CUDA", {}, snapshot.devices.why_no_cuda}, false);
            if (option({"CPU", "The same PTX, run on every core"}, snapshot.device.target.is_cpu()))
                model.settings.device = "cpu";
        });
    if (snapshot.device.target.is_cpu()) return;
    form_row("Transport");
    const Choice choices[] = {{"interop",
                               "cudaGraphicsGLRegisterImage: kernels write GL's own textures. If "
                               "that fails, the log says why."},
                              {"staged", "cudaMallocArray, and a copy to GL for display"}};
    if (const auto picked =
            segmented("transport", choices, snapshot.transport == Transport::interop ? 0 : 1)) {
        model.settings.transport = *picked == 0 ? Transport::interop : Transport::staged;
    }
}

void draw_texture_section(WorkbenchModel& model) {
    if (!section("Texture")) return;
    Settings& settings = model.settings;
    const Plan& plan = model.snapshot->plan;
    form_row("Start from");
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(30));
    combo("input", std::filesystem::path(settings.input.name).filename().string(),
          "What the input holds after a reset", [&] {
              for (const std::string_view pattern : Names<Pattern>::names) {
                  if (option({std::string(pattern)}, pattern == settings.input.name))
                      model.choose_input({std::string(pattern), std::nullopt});
              }
          });
    ImGui::SameLine(0, px(2));
    if (ImGui::Button(icon::open, {px(28), 0})) model.ask_to_open();
    describe("open", "Open an image, a kernel or a workspace (Ctrl+O)");
    form_row("Format");
    format_picker(
        "format", settings.format, plan.input.format, "The input's own", [&](const Format* format) {
            settings.format = format;
            model.view.shading.range.reset();
            // What suited the last format may be refused for this one.
            model.set("read_mode", "");
            settings.sampler.filter_is_auto = settings.sampler.fields.filter == Filter::linear;
        });
    form_row("Size");
    size_picker(model, "size", settings.size, plan.input.size, "The input's own");

    bool differs = settings.output_format != nullptr || settings.output_size || !plan.can_swap();
    form_row("Output");
    if (ImGui::Checkbox("has its own shape", &differs)) {
        settings.output_format = differs ? plan.output.format : nullptr;
        settings.output_size.reset();
        // Choosing the input's format stops the guess of another for the output.
        if (!differs && plan.input.format != plan.output.format)
            settings.format = plan.input.format;
    }
    describe("own_output",
             "Give the output another format or size. The textures then cannot swap.");
    if (!differs) return;
    form_row("   Format");
    format_picker("output_format", settings.output_format, plan.output.format, "As the input",
                  [&](const Format* format) { settings.output_format = format; });
    form_row("   Size");
    size_picker(model, "output_size", settings.output_size, plan.output.size, "As the input");
}

void draw_sampler_section(WorkbenchModel& model) {
    if (!section("Sampler")) return;
    Settings& settings = model.settings;
    const Format& format = *model.snapshot->plan.input.format;
    const Sampler& sampler = model.snapshot->plan.sampler;
    form_row("Filter");
    const Choice filters[] = {
        {"point",
         "cudaTextureDesc::filterMode = cudaFilterModePoint: the texel that the coordinates fall "
         "in"},
        {"linear",
         "cudaTextureDesc::filterMode = cudaFilterModeLinear: four texels, weighted in 256ths",
         why_refused(format, sampler.read_mode, Filter::linear)}};
    // During a slow launch the settings are ahead of the engine's plan.
    SamplerChoice& choice = settings.sampler;
    const bool is_linear =
        (choice == model.snapshot->settings.sampler ? sampler : choice.fields).filter ==
        Filter::linear;
    if (const auto picked = segmented("filter", filters, is_linear ? 1 : 0))
        model.set("filter", *picked == 0 ? "point" : "auto");
    form_row("Address");
    const float half = (ImGui::GetContentRegionAvail().x - px(2)) / 2;
    if (address_picker("address_x", choice.fields.address_x, choice.fields.normalized, half))
        choice.chosen |= SamplerChoice::address;
    ImGui::SameLine(0, px(2));
    if (address_picker("address_y", choice.fields.address_y, choice.fields.normalized, half))
        choice.chosen |= SamplerChoice::address;
    form_row("Coordinates");
    const Choice scales[] = {
        {"texels", "cudaTextureDesc::normalizedCoords = 0: x runs from 0 to the width"},
        {"normalized", "cudaTextureDesc::normalizedCoords = 1: x runs from 0 to 1"}};
    if (const auto picked = segmented("coordinates", scales, choice.fields.normalized ? 1 : 0))
        model.set("normalized", *picked == 1 ? "true" : "false");
    form_row("Read mode");
    const Choice modes[] = {
        {"element", "cudaTextureDesc::readMode = cudaReadModeElementType: the stored type"},
        {"normalized",
         "cudaTextureDesc::readMode = cudaReadModeNormalizedFloat: integers as floats from 0 to 1, "
         "or from -1 to 1",
         why_refused(format, ReadMode::normalized)}};
    const ReadMode mode =
        (choice.has_chosen(SamplerChoice::read_mode) ? choice.fields : sampler).read_mode;
    if (const auto picked = segmented("read_mode", modes, static_cast<std::size_t>(mode))) {
        model.set("read_mode", name_of(static_cast<ReadMode>(*picked)));
        choice.filter_is_auto = choice.fields.filter == Filter::linear;
    }
    draw_border(choice);
    draw_own_samplers(settings);
}

}  // namespace texscope::ui
