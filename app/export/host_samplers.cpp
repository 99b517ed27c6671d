#include <fmt/format.h>

#include "export/host_code.h"
#include "export/literals.h"

namespace texscope {
namespace {

/// The statements that fill in a texture descriptor, which starts as zeros.
class SamplerWriter {
  public:
    SamplerWriter(const Shape& shape, const Sampler& sampler, bool is_runtime)
        : shape_(shape), sampler_(sampler), is_runtime_(is_runtime) {}

    std::string write() && {
        write_addresses();
        write_filter("filterMode", sampler_.filter);
        write_switches();
        for (int c = 0; c < 4; ++c)
            write_unless_zero(fmt::format("borderColor[{}]", c), sampler_.border[c]);
        if (shape_.levels > 1) write_filter("mipmapFilterMode", sampler_.mipmap_filter);
        write_unless_zero("mipmapLevelBias", sampler_.level_bias);
        write_unless_zero("minMipmapLevelClamp", sampler_.least_level);
        write_unless_zero("maxMipmapLevelClamp", sampler_.most_level);
        if (sampler_.anisotropy > 1) set("maxAnisotropy", std::to_string(sampler_.anisotropy));
        return std::move(text_);
    }

  private:
    void set(std::string_view field, std::string_view value) {
        text_ += fmt::format("    sampler.{} = {};\n", field, value);
    }

    void write_unless_zero(std::string_view field, float value) {
        if (bits_as<u32>(value) != 0) set(field, float_literal(value));
    }

    void write_addresses() {
        constexpr std::string_view names[] = {"Wrap", "Clamp", "Mirror", "Border"};
        const Address modes[] = {sampler_.address_x, sampler_.address_y, sampler_.address_z};
        for (int axis = 0; axis < std::max(2, coordinates_of(shape_.geometry)); ++axis) {
            const std::string_view mode = names[static_cast<int>(modes[axis])];
            set(fmt::format("addressMode[{}]", axis),
                is_runtime_ ? fmt::format("cudaAddressMode{}", mode)
                            : "CU_TR_ADDRESS_MODE_" + upper_case(mode));
        }
    }

    void write_filter(std::string_view field, Filter filter) {
        const std::string name = filter == Filter::linear ? "Linear" : "Point";
        set(field, is_runtime_ ? "cudaFilterMode" + name : "CU_TR_FILTER_MODE_" + upper_case(name));
    }

    void write_switches() {
        const Format& format = *shape_.format;
        const bool as_floats = sampler_.read_mode == ReadMode::normalized;
        const bool decodes_srgb = format.layout.numeric == Numeric::srgb && as_floats;
        if (is_runtime_) {
            set("readMode", as_floats ? "cudaReadModeNormalizedFloat" : "cudaReadModeElementType");
            set("normalizedCoords", sampler_.normalized ? "1" : "0");
            if (decodes_srgb) set("sRGB", "1");
            if (sampler_.seamless_cubemap) set("seamlessCubemap", "1");
            if (sampler_.exact_trilinear) set("disableTrilinearOptimization", "1");
            return;
        }
        std::vector<std::string_view> flags;
        if (!as_floats && !format.is_float()) flags.emplace_back("CU_TRSF_READ_AS_INTEGER");
        if (sampler_.normalized) flags.emplace_back("CU_TRSF_NORMALIZED_COORDINATES");
        if (decodes_srgb) flags.emplace_back("CU_TRSF_SRGB");
        if (sampler_.seamless_cubemap) flags.emplace_back("CU_TRSF_SEAMLESS_CUBEMAP");
        if (sampler_.exact_trilinear) flags.emplace_back("CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION");
        if (!flags.empty()) set("flags", fmt::format("{}", fmt::join(flags, " | ")));
    }

    const Shape& shape_;
    const Sampler& sampler_;
    bool is_runtime_;
    std::string text_;
};

}  // namespace

std::string sampler_function(HostCode& code, const Shape& shape, const Sampler& sampler) {
    const std::string body = SamplerWriter(shape, sampler, code.is_runtime()).write();
    std::string& name = code.samplers[body];
    if (!name.empty()) return name;
    name = fresh_identifier(
        fmt::format("{}_{}_sampler", name_of(sampler.filter), name_of(sampler.address_x)),
        code.taken);
    code.blanks.values["SAMPLERS"] +=
        fmt::format("{0} {1}() {{\n    {0} sampler = {{}};\n{2}    return sampler;\n}}\n\n",
                    code.blanks.values.at("TEXTURE_DESC"), name, body);
    return name;
}

}  // namespace texscope
