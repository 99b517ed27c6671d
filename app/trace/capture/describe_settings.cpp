// A resource's settings, as the program asked for them and as CUDA applies them.
#include <fmt/format.h>

#include "core/sampler/sampler_rules.h"
#include "core/sampler/texture_address.h"
#include "core/sampler/texture_level.h"
#include "trace/capture/describe.h"
#include "trace/capture/gl_formats.h"
#include "trace/capture/vulkan_formats.h"

namespace texscope::trace {
namespace {

using Settings = std::vector<ResourceSetting>;

std::string yes_or_no(bool value) { return value ? "yes" : "no"; }

std::string flag_list(std::initializer_list<std::pair<bool, std::string_view>> flags) {
    std::vector<std::string_view> names;
    for (const auto& flag : flags) {
        if (flag.first) names.push_back(flag.second);
    }
    return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

void add_array(const Capture& capture, const RecordedResource& resource, Settings& rows) {
    const ArrayInfo& array = resource.array;
    rows.push_back({"size", to_string(array.size)});
    if (array.size.height == 1 && array.size.depth == 0)
        rows.back() = {"size", to_string(array.size), "a 2D array", "a 1D array has height 0"};
    rows.push_back({"format", array.texel ? texel_name(*array.texel) : array.format});
    const u32 gl_format =
        resource.parent ? capture.resources[*resource.parent].registration.gl.format : 0;
    if (how_it_registers(gl_format) == Registers::with_alpha_added) {
        rows.back() = {"format", gl_format_name(gl_format), rows.back().requested,
                       "CUDA arrays never have three channels"};
    }
    if (array.levels > 1) rows.push_back({"levels", std::to_string(array.levels)});
    rows.push_back({"flags", flag_list({{array.surface, "surface load and store"},
                                        {array.layered, "layered"},
                                        {array.cubemap, "cube"},
                                        {array.gather, "gather"}})});
}

void add_addressing(const Sampler& sampler, int axes, bool is_linear_memory, Settings& rows) {
    const Address modes[] = {sampler.address_x, sampler.address_y, sampler.address_z};
    bool uses_border = false;
    for (int axis = 0; axis < 3; ++axis) {
        const Address mode = modes[axis];
        ResourceSetting& row = rows.emplace_back(
            ResourceSetting{fmt::format("addressMode[{}]", axis), std::string(name_of(mode))});
        if (is_linear_memory || axis >= axes) {
            row.in_effect = "unused";
            row.why = is_linear_memory ? "tex1Dfetch takes whole indices" : "there is no such axis";
        } else if (effective_address(mode, sampler.normalized) != mode) {
            row.in_effect = "clamp";
            row.why = "wrap and mirror need normalized coordinates";
        }
        uses_border = uses_border || (mode == Address::border && row.in_effect.empty());
    }
    if (uses_border)
        rows.push_back({"borderColor", fmt::format("{}", fmt::join(sampler.border, ", "))});
}

void add_sampler(const Capture& capture, const RecordedResource& texture, Settings& rows) {
    const Sampler& sampler = texture.view.sampler;

    const Resource* const target =
        texture.view.target ? &capture.resources[*texture.view.target] : nullptr;
    const ArrayInfo array = target != nullptr ? target->array : ArrayInfo();
    const std::optional<TexelLayout> texel = texel_seen_by(texture.view, target);
    const int axes = addressed_axes(texture.view, target);
    const bool is_linear_memory = axes == 0;
    const auto add = [&](std::string name, std::string_view requested, bool overruled,
                         const char* in_effect, const char* why) {
        rows.push_back({std::move(name), std::string(requested), overruled ? in_effect : "",
                        overruled ? why : ""});
    };
    add("filterMode", name_of(sampler.filter), is_linear_memory && sampler.filter == Filter::linear,
        "point", "linear memory is never filtered");
    add("normalizedCoords", yes_or_no(sampler.normalized), is_linear_memory && sampler.normalized,
        "no", "tex1Dfetch takes whole indices");
    add_addressing(sampler, axes, is_linear_memory, rows);
    // The driver API has a single flag for the read mode, which has no effect on floats and 32-bit
    // channels.
    add("readMode", name_of(sampler.read_mode),
        sampler.read_mode == ReadMode::normalized && texel &&
            (texel->numeric == Numeric::floating || texel->channel_bytes == 4),
        "element", "only 8 and 16-bit integers are normalized");
    add("sRGB", yes_or_no(sampler.srgb), sampler.srgb && texel && texel->channel_bytes != 1, "no",
        "only 8-bit channels are decoded");
    if (array.levels > 1) {
        rows.push_back({"mipmapFilterMode", std::string(name_of(sampler.mipmap_filter))});
        rows.push_back({"mipmapLevelBias", fmt::format("{}", sampler.level_bias)});
        add("level clamp", fmt::format("{} to {}", sampler.least_level, sampler.most_level),
            sampler.most_level == 0, "level 0 only", "maxMipmapLevelClamp is 0");
        rows.push_back({"exact trilinear", yes_or_no(sampler.exact_trilinear)});
    }
    if (array.levels > 1 || sampler.anisotropy > 1) {
        const auto samples = static_cast<u32>(most_samples(sampler));
        add("maxAnisotropy", std::to_string(sampler.anisotropy), sampler.anisotropy > samples,
            std::to_string(samples).c_str(), "it is rounded down to 2, 4, 6, 8, 10, 12 or 16");
    }
    if (array.cubemap) rows.push_back({"seamlessCubemap", yes_or_no(sampler.seamless_cubemap)});
}

void add_object(const Capture& capture, const RecordedResource& resource, Settings& rows) {
    const View& object = resource.view;
    if (object.target) {
        rows.push_back({"on", fmt::format("{}: {}", resource_name(capture, *object.target),
                                          resource_summary(capture, *object.target))});
    }
    if (object.level > 0) rows.push_back({"level", std::to_string(object.level)});
    if (object.memory) {
        rows.push_back({"read as", fmt::format("{} {}", to_string(object.memory->size),
                                               texel_name(object.memory->texel))});
        if (object.memory->pitch > 0)
            rows.push_back({"pitch", count_of(object.memory->pitch, "byte")});
        if (object.memory->offset > 0)
            rows.push_back({"offset", count_of(object.memory->offset, "byte")});
    }
    if (const std::optional<ResourceView>& view = object.resource_view) {
        const std::string format =
            view->texel() ? texel_name(*view->texel()) : fmt::format("format {:#x}", view->format);
        rows.push_back(
            {"view", fmt::format("{} {}, levels {} to {}, layers {} to {}", to_string(view->size),
                                 format, view->first_level, view->last_level, view->first_layer,
                                 view->last_layer)});
    }
    if (resource.kind == ResourceKind::texture) add_sampler(capture, resource, rows);
}

void add_import(const RecordedResource& resource, Settings& rows) {
    const auto& [bytes, is_dedicated, exporter] = resource.imported;
    if (exporter) rows.push_back({"Vulkan device", exporter->device_name});
    if (resource.kind == ResourceKind::semaphore) return;
    rows.push_back({"size", count_of(bytes, "byte")});
    rows.push_back({"dedicated", yes_or_no(is_dedicated)});
    if (!exporter) return;
    rows.push_back({"size in Vulkan", count_of(exporter->bytes, "byte")});
    rows.push_back({"dedicated in Vulkan", yes_or_no(exporter->is_dedicated)});
}

void add_import_mapping(const Capture& capture, const ImportMapping& mapping, Settings& rows) {
    rows.push_back(
        {"mapped from", fmt::format("{} at offset {}", resource_name(capture, mapping.source),
                                    with_commas(mapping.offset))});
    if (!mapping.image) return;
    const std::optional<VulkanFormat> format = vulkan_format(mapping.image->format);
    rows.push_back(
        {"Vulkan image",
         fmt::format("{} {}", to_string(mapping.image->size),
                     format ? format->name : fmt::format("format {}", mapping.image->format))});
}

void add_registration(const RegistrationInfo& registration, Settings& rows) {
    const GlObject& gl = registration.gl;
    if (!gl.is_buffer()) {
        const std::string_view target = gl_target_name(gl.target);
        rows.push_back(
            {"target", target.empty() ? fmt::format("{:#x}", gl.target) : std::string(target)});
    }
    if (gl.exists.value_or(false))
        rows.push_back(
            {"size", gl.is_buffer() ? count_of(gl.size.width, "byte") : to_string(gl.size)});
    if (gl.format != 0) rows.push_back({"format", gl_format_name(gl.format)});
    if (how_it_registers(gl.format) == Registers::with_alpha_added) {
        rows.back().in_effect = "four channels";
        rows.back().why = "CUDA arrays never have three channels";
    }
    rows.push_back({"flags", flag_list({{registration.read_only, "read only"},
                                        {registration.write_discard, "write discard"},
                                        {registration.surface, "surface load and store"},
                                        {registration.gather, "gather"}})});
    rows.push_back({"mapped", count_of(registration.spans.size(), "time")});
}

}  // namespace

std::vector<ResourceSetting> settings_of(const Capture& capture, ResourceIndex resource) {
    const RecordedResource& it = capture.resources[resource];
    Settings rows{{it.kind == ResourceKind::memory ? "address" : "handle",
                   it.is_view() ? std::to_string(it.handle) : fmt::format("{:#x}", it.handle)}};
    if (it.parent) rows.push_back({"mapped from", resource_name(capture, *it.parent)});
    if (it.imported_from)
        add_import_mapping(capture, capture.calls[it.created].details().mapping.value(), rows);
    if (it.kind >= ResourceKind::imported_memory) add_import(it, rows);
    if (it.kind == ResourceKind::array) add_array(capture, it, rows);
    if (it.kind == ResourceKind::registration) add_registration(it.registration, rows);
    if (it.is_view()) add_object(capture, it, rows);
    if (it.kind != ResourceKind::memory) return rows;
    rows.push_back({"size", count_of(it.memory.bytes, "byte")});
    if (it.memory.pitch == 0) return rows;
    rows.push_back({"row", count_of(it.memory.row_bytes, "byte")});
    if (it.memory.pitch != it.memory.row_bytes) {
        rows.back().in_effect = count_of(it.memory.pitch, "byte");
        rows.back().why = "rows are padded to the pitch";
    }
    return rows;
}

}  // namespace texscope::trace
