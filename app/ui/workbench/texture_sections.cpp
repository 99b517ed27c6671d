// The sidebar's Device, Texture and Sampler sections.
#include <fmt/format.h>

#include "core/sampler/texture_level.h"
#include "ui/widgets/format_picker.h"
#include "ui/workbench/panels.h"

namespace texscope::ui {
namespace {

void size_picker(WorkbenchModel& model, const std::string& key, const std::optional<Size>& chosen,
                 const Shape& in_effect, const std::string& automatic) {
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(24));
    if (const auto typed = text_field(
            key, size_text({nullptr, chosen.value_or(in_effect.size), {}, in_effect.depth}),
            "Width x height in texels, as given to cudaMallocArray. A third number counts slices, "
            "layers or faces.")) {
        model.attempt([&] {
            if (!trim(*typed).empty()) parse_sides(*typed, "the size");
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
          fmt::format("cudaTextureDesc::addressMode[{}], along {}", name.back() - 'x', name.back()),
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

bool address_pickers(const std::string& name, Sampler& sampler, bool has_z) {
    const float width = (ImGui::GetContentRegionAvail().x + px(2)) / 2 - px(2);
    bool changed = address_picker(name + "_x", sampler.address_x, sampler.normalized, width);
    ImGui::SameLine(0, px(2));
    changed = address_picker(name + "_y", sampler.address_y, sampler.normalized, width) || changed;
    if (!has_z) {
        if (changed) sampler.address_z = sampler.address_y;
        return changed;
    }
    form_row("   along z");
    return address_picker(name + "_z", sampler.address_z, sampler.normalized, width) || changed;
}

void draw_border(SamplerChoice& choice) {
    const std::span<float> border = choice.fields.border;
    const bool used = choice.fields.address_x == Address::border ||
                      choice.fields.address_y == Address::border ||
                      choice.fields.address_z == Address::border;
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

void draw_anisotropy(WorkbenchModel& model, const Sampler& fields) {
    form_row("Anisotropy");
    const auto label = [](int samples) {
        return samples > 1 ? fmt::format("{}x", samples) : "off";
    };
    combo("anisotropy", label(most_samples(fields)),
          "cudaTextureDesc::maxAnisotropy: the most samples that a fetch with gradients takes",
          [&] {
              for (const int samples : {1, 2, 4, 6, 8, 10, 12, 16}) {
                  if (option({label(samples)}, samples == most_samples(fields)))
                      model.set("anisotropy", samples > 1 ? std::to_string(samples) : "null");
              }
          });
    if (fields.anisotropy < 2) return;
    form_row("");
    if (bool is_exact = fields.exact_trilinear; ImGui::Checkbox("exact trilinear", &is_exact))
        model.set("exact_trilinear", is_exact ? "true" : "null");
    describe("exact_trilinear",
             "cudaTextureDesc::disableTrilinearOptimization: without it, levels blend only around "
             "the middle between them");
}

void draw_own_samplers(Settings& settings) {
    for (const auto& [name, choice] : std::map(settings.pass().own_samplers)) {
        const Sampler& own = choice.fields;
        const std::string words =
            fmt::format("{}: {}, {}{}", printable(name), name_of(own.filter),
                        name_of(own.address_x), own.normalized ? ", normalized" : "");
        if (flat_button(fmt::format("{}  {}###own.{}", icon::reset,
                                    fitted(words, ImGui::GetContentRegionAvail().x - px(40)),
                                    name)))
            settings.pass().own_samplers.erase(name);
        describe("own_sampler." + name,
                 "This texture has a sampler of its own. Click to give it the one above.");
    }
}

}  // namespace

bool kind_picker(const std::string& name, std::optional<Geometry>& chosen, Geometry in_effect) {
    const std::optional<Geometry> before = chosen;
    form_row("Kind");
    if (name == "kind") ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(64));
    combo(name, name_of(in_effect), "What kind of CUDA array it is, or linear memory", [&] {
        for (const Geometry geometry :
             {Geometry::plane, Geometry::volume, Geometry::planes, Geometry::cube, Geometry::cubes,
              Geometry::line, Geometry::lines, Geometry::linear_memory}) {
            if (option({std::string(name_of(geometry)),
                        "Read by " + fetch_function({nullptr, {}, geometry})},
                       geometry == in_effect))
                chosen = geometry;
        }
    });
    return chosen != before;
}

void draw_own_sampler(const std::string& name, Sampler& sampler) {
    form_row("   Filter");
    const Choice filters[] = {{"point"}, {"linear"}};
    if (const auto picked =
            segmented(name + ".filter", filters, static_cast<std::size_t>(sampler.filter)))
        sampler.filter = static_cast<Filter>(*picked);
    form_row("   Address");
    address_pickers(name + ".address", sampler, false);
    form_row("   Units");
    const Choice scales[] = {{"texels"}, {"normalized"}};
    if (const auto picked = segmented(name + ".coordinates", scales, sampler.normalized ? 1 : 0))
        sampler.normalized = *picked == 1;
}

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
    const Shape& input = model.snapshot->texture(input_key)->shape;
    const Shape& output = model.snapshot->texture(output_key)->shape;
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
        "format", settings.format, input.format, "The input's own", [&](const Format* format) {
            settings.format = format;
            model.view.shading.range.reset();
            // What suited the last format may be refused for this one.
            model.set("read_mode", "");
            settings.sampler.filter_is_auto = settings.sampler.fields.filter == Filter::linear;
        });
    form_row("Size");
    size_picker(model, "size", settings.size, input, "The input's own");
    // A size that suited the last kind is unlikely to suit this one.
    if (kind_picker("kind", settings.kind.geometry, input.geometry) &&
        find_pattern(settings.input.name))
        model.set("size", "");
    ImGui::SameLine(0, px(6));
    if (bool has_levels = input.levels > 1; ImGui::Checkbox("mips", &has_levels))
        settings.kind.levels = has_levels ? 0 : 1;
    describe("levels",
             "cudaMallocMipmappedArray. Levels that the file lacks are made by averaging.");

    bool differs = settings.output_format != nullptr || settings.output_size || input != output;
    form_row("Output");
    if (ImGui::Checkbox("has its own shape", &differs)) {
        settings.output_format = differs ? output.format : nullptr;
        model.set("output_size", "");
        // Choosing the input's format stops the guess of another for the output.
        if (!differs && input.format != output.format) settings.format = input.format;
    }
    describe("own_output",
             "Give the output another format or size. The textures then cannot swap.");
    if (!differs) return;
    form_row("   Format");
    format_picker("output_format", settings.output_format, output.format, "As the input",
                  [&](const Format* format) { settings.output_format = format; });
    form_row("   Size");
    size_picker(model, "output_size", settings.output_size, output, "As the input");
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
    const Shape& shape = model.snapshot->plan.input;
    if (address_pickers("address", choice.fields, shape.geometry == Geometry::volume))
        choice.chosen |= SamplerChoice::address;
    form_row("Coordinates");
    const std::string fixed_scale(why_always_normalized(shape));
    const Choice scales[] = {
        {"texels", "cudaTextureDesc::normalizedCoords = 0: x runs from 0 to the width",
         fixed_scale},
        {"normalized", "cudaTextureDesc::normalizedCoords = 1: x runs from 0 to 1"}};
    if (const auto picked = segmented("coordinates", scales,
                                      choice.fields.normalized || !fixed_scale.empty() ? 1 : 0))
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
    if (shape.levels > 1) {
        form_row("Mip filter");
        const Choice between[] = {
            {"point", "cudaTextureDesc::mipmapFilterMode = cudaFilterModePoint: the nearest level"},
            {"linear",
             "cudaTextureDesc::mipmapFilterMode = cudaFilterModeLinear: two levels, weighted in "
             "256ths"}};
        if (const auto picked = segmented("mip_filter", between,
                                          static_cast<std::size_t>(choice.fields.mipmap_filter)))
            model.set("mip_filter", between[*picked].label);
        form_row("Levels");
        const Sampler& fields = choice.fields;
        const std::string range =
            fields.least_level == 0 && fields.most_level == SamplerChoice::beyond_all_levels
                ? ""
                : fmt::format("{},{}", fields.least_level, fields.most_level);
        if (const auto typed =
                text_field("level_range", range,
                           "cudaTextureDesc::minMipmapLevelClamp and maxMipmapLevelClamp, as "
                           "MIN,MAX. CUDA's own default is 0,0.",
                           "all"))
            model.set("level_range", trim(*typed).empty() ? "null" : dump_json(*typed));
        form_row("Level bias");
        if (const auto typed = text_field(
                "level_bias", fields.level_bias == 0 ? "" : fmt::to_string(fields.level_bias),
                "cudaTextureDesc::mipmapLevelBias: added to the level of detail", "0"))
            model.set("level_bias", trim(*typed).empty() ? "null" : dump_json(*typed));
    }
    if (shape.levels > 1 || choice.fields.anisotropy > 1 ||
        model.view.probe_form.kind == FetchForm::Kind::gradients)
        draw_anisotropy(model, choice.fields);
    if (is_cube(shape.geometry)) {
        form_row("");
        if (ImGui::Checkbox("seamless", &choice.fields.seamless_cubemap))
            choice.chosen |= SamplerChoice::seamless;
        describe("seamless",
                 "cudaTextureDesc::seamlessCubemap: a linear fetch at an edge reaches into the "
                 "next face");
    }
    draw_own_samplers(settings);
}

}  // namespace texscope::ui
