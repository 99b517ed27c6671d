#include <fmt/format.h>

#include <algorithm>

#include "export/host_code.h"

namespace texscope {
namespace {

constexpr int longest_window_side = 768;
constexpr int shortest_window_side = 64;

}  // namespace

bool can_draw(const Shape& shape, CudaApi api) {
    // CUDA does not register snorm GL textures.
    return shape.is_flat() &&
           (api == CudaApi::d3d11 || shape.format->layout.numeric != Numeric::snorm);
}

void describe_drawing(HostCode& code) {
    Blanks& blanks = code.blanks;
    const Shape& shape = code.setup.texture(code.setup.result_key).shape;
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

}  // namespace texscope
