#include "core/sampler/sampler_rules.h"

#include <fmt/format.h>

namespace texscope {

ReadMode natural_read_mode(const Format& format) {
    return format.is_float() || format.is_integer() ? ReadMode::element : ReadMode::normalized;
}

std::string why_refused(const Format& format, ReadMode read_mode) {
    if (read_mode == ReadMode::element || (!format.is_float() && format.layout.channel_bytes < 4))
        return {};
    return fmt::format(
        "only 8 and 16-bit integers can be read as normalized floats, and {} holds "
        "{} (cudaErrorInvalidNormSetting)",
        format.name, format.is_float() ? "floats" : "32-bit integers");
}

std::string why_refused(const Format& format, ReadMode read_mode, Filter filter) {
    const bool can_return_floats = format.is_float() || format.layout.channel_bytes < 4;
    if (filter == Filter::point || (can_return_floats && fetches_floats(format.layout, read_mode)))
        return {};
    return fmt::format(
        "linear filtering needs a fetch that returns floats, and {} read as elements "
        "returns integers (cudaErrorInvalidFilterSetting)",
        format.name);
}

std::string fetch_type(const Format& format, ReadMode read_mode) {
    return fetches_floats(format.layout, read_mode)
               ? cuda_type_name(Numeric::floating, format.channels(), 4)
               : format.storage_type();
}

std::vector<Finding> check_sampler(const Format& format, const Sampler& sampler) {
    std::vector<Finding> findings;
    if (std::string why = why_refused(format, sampler.read_mode); !why.empty()) {
        findings.emplace_back(Rule::sampler_invalid, why, "use cudaReadModeElementType").fix =
            SettingFix{"Read elements", R"({"read_mode": "element"})"};
    } else if (why = why_refused(format, sampler.read_mode, sampler.filter); !why.empty()) {
        const bool can_normalize = why_refused(format, ReadMode::normalized).empty();
        findings
            .emplace_back(Rule::sampler_invalid, why,
                          can_normalize ? "use cudaFilterModePoint, or cudaReadModeNormalizedFloat"
                                        : "use cudaFilterModePoint, or a float format")
            .fix = SettingFix{"Use point filtering", R"({"filter": "point"})"};
    }
    for (const Address mode : {sampler.address_x, sampler.address_y}) {
        if (sampler.normalized || (mode != Address::wrap && mode != Address::mirror)) continue;
        findings
            .emplace_back(
                Rule::address_mode_ignored,
                fmt::format("{} needs normalized coordinates; without them CUDA silently clamps",
                            name_of(mode)),
                "set normalizedCoords and divide coordinates by the size, or choose clamp")
            .fix = SettingFix{"Normalize coordinates", R"({"normalized": true})"};
        break;
    }
    return findings;
}

}  // namespace texscope
