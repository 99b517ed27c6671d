#include "check/setup_rules.h"

#include <fmt/format.h>

#include "core/limits.h"
#include "core/sampler/sampler_rules.h"
#include "core/sampler/texture_address.h"

namespace texscope {
namespace {

std::optional<Finding> refusal(const Format& format, const Sampler& sampler) {
    if (is_accepted(format, sampler)) return std::nullopt;
    if (std::string why = why_refused(format, sampler.read_mode); !why.empty()) {
        Finding finding(Rule::sampler_invalid, why, "use cudaReadModeElementType");
        finding.fix = SettingFix{"Read elements", R"({"read_mode": "element"})"};
        return finding;
    }
    const bool can_normalize = why_refused(format, ReadMode::normalized).empty();
    Finding finding(Rule::sampler_invalid, why_refused(format, sampler.read_mode, sampler.filter),
                    can_normalize ? "use cudaFilterModePoint, or cudaReadModeNormalizedFloat"
                                  : "use cudaFilterModePoint, or a float format");
    finding.fix = SettingFix{"Use point filtering", R"({"filter": "point"})"};
    return finding;
}

}  // namespace

std::vector<Finding> check_texture(const Resource& texture, const Resource* target) {
    const Sampler& sampler = texture.view.sampler;
    std::vector<Finding> findings;
    if (const std::optional<TexelLayout> texel = texel_seen_by(texture.view, target)) {
        if (auto refused = refusal(
                format_with(texel->numeric, texel->channels, texel->channel_bytes), sampler))
            findings.push_back(std::move(*refused));
    }
    const Address modes[] = {sampler.address_x, sampler.address_y, sampler.address_z};
    for (const Address mode : std::span(modes).first(addressed_axes(texture.view, target))) {
        if (effective_address(mode, sampler.normalized) == mode) continue;
        findings
            .emplace_back(
                Rule::address_mode_ignored,
                fmt::format(
                    "{} asks for {} without normalized coordinates, so CUDA silently clamps",
                    texture.name, name_of(mode)),
                "set normalizedCoords and divide coordinates by the size, or choose clamp")
            .fix = SettingFix{"Normalize coordinates", R"({"normalized": true})"};
        break;
    }
    return findings;
}

std::optional<Finding> check_launch_shape(const LaunchShape& shape) {
    constexpr u32 most_grid_side = 65535;  // of y and z
    constexpr u32 most_block_depth = 64;
    const auto refuse = [](bool is_about_block, std::string message, std::string hint) {
        Finding finding(Rule::launch_invalid, std::move(message), std::move(hint));
        finding.fix = is_about_block ? SettingFix{"Use the default block", R"({"block": null})"}
                                     : SettingFix{"Use the default grid", R"({"grid": null})"};
        return finding;
    };
    if (shape.block.volume() > limits::threads_per_block)
        return refuse(
            true,
            fmt::format("a block of {} has {} threads, and CUDA allows {}", to_string(shape.block),
                        with_commas(shape.block.volume()), with_commas(limits::threads_per_block)),
            "choose a smaller block");
    if (shape.block.z > most_block_depth)
        return refuse(true,
                      fmt::format("a block of {} is deeper than the {} that CUDA allows",
                                  to_string(shape.block), most_block_depth),
                      "choose a flatter block");
    if (shape.grid.y > most_grid_side || shape.grid.z > most_grid_side)
        return refuse(false,
                      fmt::format("a grid of {} is too large: CUDA allows {} along y and z",
                                  to_string(shape.grid), with_commas(most_grid_side)),
                      "choose a smaller grid");
    if (shape.block.volume() == 0 || shape.grid.volume() == 0)
        return refuse(shape.block.volume() == 0, "a side of the grid or the block is 0",
                      "round up: (width + block.x - 1) / block.x");
    return std::nullopt;
}

}  // namespace texscope
