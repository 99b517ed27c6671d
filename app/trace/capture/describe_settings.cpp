// A resource's settings, as the program asked for them and as CUDA applies them.
#include <fmt/format.h>

#include "core/sampler/sampler_rules.h"
#include "trace/capture/describe.h"
#include "trace/capture/gl_formats.h"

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

void add_array(const Capture& capture, const Resource& resource, Settings& rows) {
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

void add_addressing(const SamplerInfo& sampler, int axes, bool is_linear_memory, Settings& rows) {
    const Address modes[] = {sampler.basic.address_x, sampler.basic.address_y, sampler.address_z};
    bool uses_border = false;
    for (int axis = 0; axis < 3; ++axis) {
        const Address mode = modes[axis];
        ResourceSetting& row = rows.emplace_back(
            ResourceSetting{fmt::format("addressMode[{}]", axis), std::string(name_of(mode))});
        if (is_linear_memory || axis >= axes) {
            row.in_effect = "unused";
            row.why = is_linear_memory ? "tex1Dfetch takes whole indices" : "there is no such axis";
        } else if (!sampler.basic.normalized &&
                   (mode == Address::wrap || mode == Address::mirror)) {
            row.in_effect = "clamp";
            row.why = "wrap and mirror need normalized coordinates";
        }
        uses_border = uses_border || (mode == Address::border && row.in_effect.empty());
    }
    if (uses_border)
        rows.push_back({"borderColor", fmt::format("{}", fmt::join(sampler.basic.border, ", "))});
}

void add_sampler(const Capture& capture, const Resource& texture, Settings& rows) {
    const SamplerInfo& sampler = texture.object.sampler;
    const std::optional<MemoryView>& view = texture.object.view;
    const ArrayInfo array =
        texture.object.target ? capture.resources[*texture.object.target].array : ArrayInfo();
    const std::optional<TexelLayout> texel = view ? std::optional(view->texel) : array.texel;
    const Extent size = view ? view->size : array.size;
    const bool is_linear_memory = view && size.height == 0;
    const auto add = [&](std::string name, std::string_view requested, bool overruled,
                         const char* in_effect, const char* why) {
        rows.push_back({std::move(name), std::string(requested), overruled ? in_effect : "",
                        overruled ? why : ""});
    };
    add("filterMode", name_of(sampler.basic.filter),
        is_linear_memory && sampler.basic.filter == Filter::linear, "point",
        "linear memory is never filtered");
    add("normalizedCoords", yes_or_no(sampler.basic.normalized),
        is_linear_memory && sampler.basic.normalized, "no", "tex1Dfetch takes whole indices");
    const bool is_volume = size.depth > 0 && !array.layered && !array.cubemap;
    add_addressing(sampler, is_volume ? 3 : (size.height > 0 ? 2 : 1), is_linear_memory, rows);
    // The driver API has one flag for this, whose absence means nothing for wide channels.
    add("readMode", name_of(sampler.basic.read_mode),
        sampler.basic.read_mode == ReadMode::normalized && texel &&
            (texel->numeric == Numeric::floating || texel->channel_bytes == 4),
        "element", "only 8 and 16-bit integers are normalized");
    add("sRGB", yes_or_no(sampler.srgb), sampler.srgb && texel && texel->channel_bytes != 1, "no",
        "only 8-bit channels are decoded");
    if (array.levels > 1) {
        rows.push_back({"mipmapFilterMode", std::string(name_of(sampler.mipmap_filter))});
        rows.push_back({"mipmapLevelBias", fmt::format("{}", sampler.level_bias)});
        add("level clamp", fmt::format("{} to {}", sampler.least_level, sampler.most_level),
            sampler.most_level == 0, "level 0 only", "maxMipmapLevelClamp is 0");
        rows.push_back({"maxAnisotropy", std::to_string(sampler.anisotropy)});
        rows.push_back({"exact trilinear", yes_or_no(sampler.exact_trilinear)});
    }
    if (array.cubemap) rows.push_back({"seamlessCubemap", yes_or_no(sampler.seamless_cubemap)});
}

void add_object(const Capture& capture, const Resource& resource, Settings& rows) {
    const ObjectInfo& object = resource.object;
    if (object.target) {
        rows.push_back({"on", fmt::format("{}: {}", resource_name(capture, *object.target),
                                          resource_summary(capture, *object.target))});
    }
    if (object.level > 0) rows.push_back({"level", std::to_string(object.level)});
    if (object.view) {
        rows.push_back({"read as", fmt::format("{} {}", to_string(object.view->size),
                                               texel_name(object.view->texel))});
        if (object.view->pitch > 0) rows.push_back({"pitch", count_of(object.view->pitch, "byte")});
        if (object.view->offset > 0)
            rows.push_back({"offset", count_of(object.view->offset, "byte")});
    }
    if (!object.resource_view.empty()) rows.push_back({"view", object.resource_view});
    if (resource.kind == ResourceKind::texture) add_sampler(capture, resource, rows);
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
    const Resource& it = capture.resources[resource];
    Settings rows{{it.kind == ResourceKind::memory ? "address" : "handle",
                   it.is_object() ? std::to_string(it.handle) : fmt::format("{:#x}", it.handle)}};
    if (it.parent) rows.push_back({"mapped from", resource_name(capture, *it.parent)});
    if (it.kind == ResourceKind::array) add_array(capture, it, rows);
    if (it.kind == ResourceKind::registration) add_registration(it.registration, rows);
    if (it.is_object()) add_object(capture, it, rows);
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
