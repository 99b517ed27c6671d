// The description of a resource in a call event.
#include "core/sampler/sampler_rules.h"
#include "trace/capture/builder.h"
#include "trace/capture/symbol.h"

namespace texscope::trace {
namespace {

// CUDA_ARRAY3D_* and CU_GRAPHICS_REGISTER_FLAGS_*, which a build without the toolkit lacks.
enum ArrayFlag : u32 { layered = 1, array_surface = 2, cubemap = 4, array_gather = 8 };
enum RegisterFlag : u32 { read_only = 1, write_discard = 2, gl_surface = 4, gl_gather = 8 };

/// Parses an enumerator's name; an unknown name gives the first enumerator.
template <class Enum>
Enum named(const Field& name) {
    const auto& names = Names<Enum>::names;
    return static_cast<Enum>((std::find(names.begin(), names.end(), name.view()) - names.begin()) %
                             names.size());
}

/// NaN and the infinities are stored as strings.
float real(const Field& number) {
    return static_cast<float>(parse_number(number.view()).value_or(number.number()));
}

/// docs/captures.md gives the text's form.
std::optional<ResourceView> read_resource_view(const std::string& text) {
    ResourceView view;
    unsigned long long size[3] = {};
    if (std::sscanf(text.c_str(), "format %x, %llux%llux%llu, levels %u to %u, layers %u to %u",
                    &view.format, size, size + 1, size + 2, &view.first_level, &view.last_level,
                    &view.first_layer, &view.last_layer) != 8)
        return std::nullopt;
    view.size = {size[0], size[1], size[2]};
    return view;
}

Sampler read_sampler(const Field& json) {
    Sampler sampler{named<Filter>(json["filter"]), named<Address>(json["address"].at(0)),
                    named<Address>(json["address"].at(1)), named<ReadMode>(json["read_mode"]),
                    json["normalized"].flag()};
    for (std::size_t c = 0; c < 4; ++c) sampler.border[c] = real(json["border"].at(c));
    sampler.address_z = named<Address>(json["address"].at(2));
    sampler.srgb = json["srgb"].flag();
    sampler.mipmap_filter = named<Filter>(json["mipmap_filter"]);
    sampler.level_bias = real(json["level_bias"]);
    sampler.least_level = real(json["least_level"]);
    sampler.most_level = real(json["most_level"]);
    sampler.anisotropy = json["anisotropy"].word();
    sampler.exact_trilinear = json["exact_trilinear"].flag();
    sampler.seamless_cubemap = json["seamless_cubemap"].flag();
    return sampler;
}

}  // namespace

GlObject read_gl_object(const Field& json) {
    return {json["name"].word(), json["target"].word(),
            json["exists"] ? std::optional(json["exists"].flag()) : std::nullopt,
            json["format"].word(), json["size"].extent()};
}

RecordedResource read_resource(const Field& json) {
    RecordedResource resource;
    resource.kind = named<ResourceKind>(json["kind"]);
    resource.handle = json["handle"].hexadecimal();
    const u32 flags = json["flags"].word();
    const std::optional<TexelLayout> texel = parse_texel_code(json["texel"].view());
    if (resource.kind == ResourceKind::array) {
        resource.array = {texel,
                          json["format"].text(),
                          json["size"].extent(),
                          std::clamp(json["levels"].integer(), 1, 32),
                          (flags & layered) != 0,
                          (flags & cubemap) != 0,
                          (flags & array_surface) != 0,
                          (flags & array_gather) != 0};
    } else if (resource.kind == ResourceKind::memory) {
        resource.memory = {json["bytes"].count(), json["pitch"].count(), json["row_bytes"].count()};
    } else if (resource.kind >= ResourceKind::imported_memory) {
        resource.imported = {json["bytes"].count(), json["dedicated"].flag()};
        if (const Field vulkan = json["vulkan"]) {
            resource.imported.exporter = {
                vulkan["name"].text(),
                vulkan["cuda_device"] ? std::optional(vulkan["cuda_device"].integer())
                                      : std::nullopt,
                vulkan["current"].integer(), vulkan["bytes"].count(), vulkan["dedicated"].flag()};
        }
    } else if (resource.kind == ResourceKind::registration) {
        resource.registration = {read_gl_object(json["gl"]), (flags & read_only) != 0,
                                 (flags & write_discard) != 0, (flags & gl_surface) != 0,
                                 (flags & gl_gather) != 0};
    } else {
        resource.view.level = std::clamp(json["level"].integer(), 0, 31);
        resource.view.sampler = read_sampler(json["sampler"]);
        resource.view.resource_view = read_resource_view(json["view"].text());
        if (texel) {
            resource.view.memory = {*texel, json["size"].extent(), json["pitch"].count(),
                                    json["offset"].count()};
        }
    }
    return resource;
}

}  // namespace texscope::trace
