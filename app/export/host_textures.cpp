#include <fmt/format.h>

#include <algorithm>

#include "export/host_code.h"
#include "export/literals.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

constexpr int longest_window_side = 768;
constexpr int shortest_window_side = 64;

std::string upper_case(std::string_view text) {
    std::string upper(text);
    for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return upper;
}

/// Returns nullopt if the texture is never fetched from, even after input and output swap.
std::optional<Sampler> sampler_of(const ExportSetup& setup, const ExportedTexture& texture) {
    std::optional<Sampler> sampler;
    for (const Resource& object : setup.model.resources) {
        if (object.kind != ResourceKind::texture) continue;
        const std::string& key = setup.model.storage_of(object).name;
        const bool takes_turns =
            setup.swaps && !is_parameter_key(key) && !is_parameter_key(texture.key);
        if (key != texture.key && !takes_turns) continue;
        if (sampler && !(*sampler == object.view.sampler))
            throw UsageError(
                fmt::format("cannot export: {} has a sampler of its own, and an exported program "
                            "has one for each texture",
                            object.name));
        sampler = object.view.sampler;
    }
    return sampler;
}

std::string sampler_body(const Format& format, const Sampler& sampler, CudaApi api) {
    constexpr std::string_view modes[] = {"Wrap", "Clamp", "Mirror", "Border"};
    const bool runtime = api != CudaApi::driver;
    std::string text;
    const auto set = [&](std::string_view field, std::string_view value) {
        text += fmt::format("    sampler.{} = {};\n", field, value);
    };
    for (const int axis : {0, 1}) {
        const std::string_view mode =
            modes[static_cast<int>(axis == 0 ? sampler.address_x : sampler.address_y)];
        set(fmt::format("addressMode[{}]", axis), runtime
                                                      ? fmt::format("cudaAddressMode{}", mode)
                                                      : "CU_TR_ADDRESS_MODE_" + upper_case(mode));
    }
    const std::string filter = sampler.filter == Filter::linear ? "Linear" : "Point";
    set("filterMode",
        runtime ? "cudaFilterMode" + filter : "CU_TR_FILTER_MODE_" + upper_case(filter));
    const bool as_floats = sampler.read_mode == ReadMode::normalized;
    const bool decodes_srgb = format.layout.numeric == Numeric::srgb && as_floats;
    if (runtime) {
        set("readMode", as_floats ? "cudaReadModeNormalizedFloat" : "cudaReadModeElementType");
        set("normalizedCoords", sampler.normalized ? "1" : "0");
        if (decodes_srgb) set("sRGB", "1");
    } else {
        std::vector<std::string_view> flags;
        if (!as_floats && !format.is_float()) flags.emplace_back("CU_TRSF_READ_AS_INTEGER");
        if (sampler.normalized) flags.emplace_back("CU_TRSF_NORMALIZED_COORDINATES");
        if (decodes_srgb) flags.emplace_back("CU_TRSF_SRGB");
        if (!flags.empty()) set("flags", fmt::format("{}", fmt::join(flags, " | ")));
    }
    for (int c = 0; c < 4; ++c) {
        if (bits_as<u32>(sampler.border[c]) != 0)
            set(fmt::format("borderColor[{}]", c), float_literal(sampler.border[c]));
    }
    return text;
}

std::string dxgi_format(TexelLayout texel) {
    constexpr std::string_view kinds[] = {"UNORM", "SNORM", "UNORM_SRGB", "FLOAT", "UINT", "SINT"};
    std::string name = "DXGI_FORMAT_";
    for (const char channel : std::string_view("RGBA").substr(0, texel.channels))
        name += fmt::format("{}{}", channel, 8 * texel.channel_bytes);
    return fmt::format("{}_{}", name, kinds[static_cast<int>(texel.numeric)]);
}

void describe_drawing(const Shape& shape, Blanks& blanks) {
    const Format& format = *shape.format;
    std::string color =
        fmt::format("texture(image, at).{}", format.channels() == 1 ? "rrr" : "rgb");
    if (format.is_integer()) color = fmt::format("vec3({}) / {}", color, format.white());
    if (format.layout.numeric == Numeric::srgb)
        color = fmt::format("pow({}, vec3(1 / 2.2))", color);
    const std::string prefix = format.layout.is_signed_integer() ? "i" : "u";
    blanks.values["GLSL_SAMPLER"] = (format.is_integer() ? prefix : "") + "sampler2D";
    blanks.values["GLSL_COLOR"] = color;
    blanks.values["HLSL_TEXEL"] =
        !format.is_integer() ? "float4" : (prefix == "i" ? "int4" : "uint4");
    std::string shade = format.channels() == 1 ? "texel.rrr" : "texel.rgb";
    if (format.is_integer())
        shade = fmt::format("{} / {:.1f}", shade, static_cast<double>(format.white()));
    if (format.layout.numeric == Numeric::srgb) shade = fmt::format("pow(abs({}), 1 / 2.2)", shade);
    blanks.values["HLSL_COLOR"] = shade;
    blanks.values["HLSL_SIZE"] = fmt::format("float2({}, {})", shape.size.width, shape.size.height);
    const auto side = [&](int texels) {
        return std::max<i64>(
            shortest_window_side,
            i64{texels} * longest_window_side / std::max(shape.size.width, shape.size.height));
    };
    blanks.values["WINDOW_SIZE"] =
        fmt::format("{}, {}", side(shape.size.width), side(shape.size.height));
}

}  // namespace

std::map<std::string, std::string> texture_identifiers(const ExportSetup& setup) {
    std::map<std::string, std::string> identifiers;
    std::set<std::string> taken;
    for (const ExportedTexture& texture : setup.textures) {
        const std::string prefix = texture.texels.empty() ? "scratch_" : "input_";
        identifiers[texture.key] = fresh_identifier(
            texture.key.starts_with('@') ? prefix + texture_name(texture.key) : texture.key, taken);
    }
    return identifiers;
}

std::string raw_file_name(const std::string& identifier) {
    // A user may well save the result as output.raw.
    return (identifier == output_key ? "input_of_output" : identifier) + ".raw";
}

void describe_textures(const ExportSetup& setup, CudaApi api, Blanks& blanks) {
    const auto any_texture = [&](const auto& holds) {
        return std::any_of(setup.textures.begin(), setup.textures.end(), holds);
    };
    const bool samplers =
        any_texture([&](const ExportedTexture& one) { return sampler_of(setup, one).has_value(); });
    const bool integers =
        any_texture([](const ExportedTexture& one) { return one.shape.format->is_integer(); });
    const bool surfaces = any_texture([&](const ExportedTexture& one) {
        return parameter_for(setup.plan, setup.signature(), one.key, Kind::surface) != nullptr;
    });
    blanks.conditions.insert({{"samplers", samplers},
                              {"integers", integers && api != CudaApi::d3d11},
                              {"surfaces", surfaces},
                              {"objects", samplers || surfaces}});

    const std::map<std::string, std::string> identifiers = texture_identifiers(setup);
    std::map<std::string, std::string> functions;  // by their body, so that equal ones are shared
    std::vector<std::string> names;
    std::string& definitions = blanks.values["SAMPLERS"];
    for (const ExportedTexture& texture : setup.textures) {
        const std::string& name = names.emplace_back(identifiers.at(texture.key));
        const Format& format = *texture.shape.format;
        std::string rest = texture.texels.empty() ? "nullptr" : string_literal(raw_file_name(name));
        if (const std::optional<Sampler> sampler = sampler_of(setup, texture)) {
            const auto [function, is_new] =
                functions.emplace(sampler_body(format, *sampler, api), "sampler_of_" + name);
            if (is_new) {
                definitions += fmt::format(
                    "{0} {1}() {{\n    {0} sampler = {{}};\n{2}    return sampler;\n}}\n\n",
                    blanks.values.at("TEXTURE_DESC"), function->second, function->first);
            }
            rest += ", " + function->second;
        } else if (samplers) {
            rest += ", nullptr";
        }
        if (integers && api != CudaApi::d3d11) rest += fmt::format(", {}", format.is_integer());
        blanks.values["TEXTURES"] += fmt::format(
            "    {{{}, {}, {}, {}, {}}},\n",
            api == CudaApi::d3d11 ? dxgi_format(format.layout) : "GL_" + upper_case(format.name),
            texture.shape.size.width, texture.shape.size.height, format.texel_bytes(), rest);
    }
    blanks.values["TEXTURE_NAMES"] = fmt::format("{}", fmt::join(names, ", "));
    blanks.values["TRANSFER_FORMAT"] =
        integers ? "t.is_integer ? GL_RGBA_INTEGER : GL_RGBA" : "GL_RGBA";
    describe_drawing(setup.plan.output, blanks);
}

}  // namespace texscope
