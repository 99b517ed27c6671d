#include <fmt/format.h>

#include <algorithm>

#include "export/host_code.h"
#include "export/literals.h"

namespace texscope {
namespace {

std::string dxgi_format(TexelLayout texel) {
    constexpr std::string_view kinds[] = {"UNORM", "SNORM", "UNORM_SRGB", "FLOAT", "UINT", "SINT"};
    std::string name = "DXGI_FORMAT_";
    for (const char channel : std::string_view("RGBA").substr(0, texel.channels))
        name += fmt::format("{}{}", channel, 8 * texel.channel_bytes);
    return fmt::format("{}_{}", name, kinds[static_cast<int>(texel.numeric)]);
}

std::string channels_text(TexelLayout texel, bool is_runtime) {
    const int bits = 8 * texel.channel_bytes;
    const bool is_float = texel.numeric == Numeric::floating;
    const std::string_view sign = texel.is_signed_integer() ? "Signed" : "Unsigned";
    if (is_runtime) {
        const auto of = [&](int channel) { return channel < texel.channels ? bits : 0; };
        return fmt::format("{{{}, {}, {}, {}, cudaChannelFormatKind{}}}", of(0), of(1), of(2),
                           of(3), is_float ? "Float" : sign);
    }
    std::string type = fmt::format("{}_INT{}", upper_case(sign), bits);
    if (is_float) type = bits == 16 ? "HALF" : "FLOAT";
    return fmt::format("CU_AD_FORMAT_{}, {}", type, texel.channels);
}

/// Prefixes keep the user's names apart from keywords and from the program's own.
void name_textures(HostCode& code) {
    // A user may well save the result as output.raw.
    std::set<std::string> stems{"input", "input_of_output"};
    for (const ExportedTexture& texture : code.setup.textures) {
        const std::string name = texture_name(texture.key);
        const bool is_pair = texture.key == input_key || texture.key == output_key;
        std::string prefix = texture.texels.empty() ? "scratch_" : "input_";
        if (!is_parameter_key(texture.key)) prefix = is_pair ? "" : "resource_";
        code.identifiers[texture.key] = fresh_identifier(prefix + name, code.taken);
        if (texture.texels.empty()) continue;
        std::string stem = texture.key == input_key ? "input" : "input_of_output";
        if (!is_pair) stem = fresh_identifier("input_" + name, stems);
        code.raw_files[texture.key] = stem + ".raw";
    }
}

/// The keys of the graphics API's textures: the result, the pair, and all that swap with those.
std::set<std::string> shared_keys(const HostCode& code) {
    std::set<std::string> keys;
    for (const std::string& key : {code.setup.result_key, input_key, output_key}) {
        if (code.has_window && can_draw(code.setup.texture(key).shape, code.api)) keys.insert(key);
    }
    for (std::size_t before = 0; before != keys.size();) {
        before = keys.size();
        for (const std::vector<std::string>& pair : code.setup.swaps()) {
            if (keys.contains(pair[0]) || keys.contains(pair[1]))
                keys.insert(pair.begin(), pair.end());
        }
    }
    return keys;
}

/// The last members of a Texture that only CUDA has, without those that keep their defaults.
std::vector<std::string> kind_columns(const HostCode& code, const Shape& shape) {
    const auto& values = code.blanks.values;
    if (shape.geometry == Geometry::linear_memory) return {"0", "1", "true"};
    std::vector<std::string> flags;
    if (is_layered(shape.geometry)) flags.push_back(values.at("LAYERED_FLAG"));
    if (is_cube(shape.geometry)) flags.push_back(values.at("CUBEMAP_FLAG"));
    if (shape.is_flat() && code.blanks.conditions.at("gathers"))
        flags.push_back(values.at("ARRAY_GATHER_FLAG"));
    const std::string joined = fmt::format("{}", fmt::join(flags, " | "));
    if (shape.levels > 1) return {flags.empty() ? "0" : joined, std::to_string(shape.levels)};
    return flags.empty() ? std::vector<std::string>() : std::vector{joined};
}

std::string table_row(const HostCode& code, const ExportedTexture& texture, bool is_shared) {
    const Shape& shape = texture.shape;
    const Format& format = *shape.format;
    const bool has_kinds = code.blanks.conditions.at("kinds");
    std::vector<std::string> columns;
    if (is_shared) {
        columns = {code.api == CudaApi::d3d11 ? dxgi_format(format.layout)
                                              : "GL_" + upper_case(format.name)};
    } else if (code.has_window) {
        columns = {code.blanks.values.at("NO_GRAPHICS_FORMAT")};
    }
    auto size = array_resource({}, shape).array.size;
    if (shape.geometry == Geometry::linear_memory) size = {shape.size.area(), 0, 0};
    columns.push_back(fmt::format("{}, {}", size.width, size.height));
    if (has_kinds) columns.push_back(std::to_string(size.depth));
    columns.push_back(std::to_string(format.texel_bytes()));
    const auto file = code.raw_files.find(texture.key);
    columns.push_back(file != code.raw_files.end() ? string_literal(file->second) : "nullptr");
    if (code.blanks.conditions.at("integers"))
        columns.push_back(fmt::format("{}", format.is_integer()));
    if (!is_shared) columns.push_back(channels_text(format.layout, code.is_runtime()));
    if (!is_shared && has_kinds)
        std::ranges::copy(kind_columns(code, shape), std::back_inserter(columns));
    return fmt::format("{{{}}},  // {}", fmt::join(columns, ", "),
                       code.identifiers.at(texture.key));
}

/// As in `run`, a parameter's own texture comes before a resource of its name.
void describe_saved_names(HostCode& code) {
    std::map<std::string, std::string> names;
    for (const ExportedTexture& texture : code.setup.textures)
        names[texture_name(texture.key)] = code.identifiers.at(texture.key);
    for (const auto& [name, identifier] : names)
        code.add_line("SAVED_NAMES",
                      fmt::format("    {{{}, {}}},", string_literal(name), identifier));
    code.blanks.conditions["named"] = code.setup.textures.size() > 2;
}

}  // namespace

void describe_textures(HostCode& code) {
    const std::vector<ExportedTexture>& textures = code.setup.textures;
    name_textures(code);
    const std::set<std::string> shared = shared_keys(code);
    const auto any_shape = [&](const auto& holds) {
        return std::ranges::any_of(textures, holds, &ExportedTexture::shape);
    };
    const bool integers =
        code.api != CudaApi::d3d11 && std::ranges::any_of(shared, [&](const std::string& key) {
            return code.setup.texture(key).shape.format->is_integer();
        });
    code.blanks.conditions.insert(
        {{"arrays", shared.size() < textures.size()},
         {"kinds", any_shape([](const Shape& shape) { return !shape.is_flat(); })},
         {"mipmaps", any_shape([](const Shape& shape) { return shape.levels > 1; })},
         {"linear",
          any_shape([](const Shape& shape) { return shape.geometry == Geometry::linear_memory; })},
         {"integers", integers}});

    std::vector<std::string> names;
    for (const ExportedTexture& texture : textures) {
        names.push_back(code.identifiers.at(texture.key));
        code.add_line("TEXTURES", table_row(code, texture, shared.contains(texture.key)));
    }
    names.emplace_back("texture_count");
    code.blanks.values["TEXTURE_NAMES"] = wrapped_list(names, 7);
    code.blanks.values["LAST_WRITTEN"] = code.identifiers.at(code.setup.result_key);
    code.blanks.values["TRANSFER_FORMAT"] =
        integers ? "t.is_integer ? GL_RGBA_INTEGER : GL_RGBA" : "GL_RGBA";
    describe_saved_names(code);
}

}  // namespace texscope
