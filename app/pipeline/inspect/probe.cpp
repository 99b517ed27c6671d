#include "pipeline/inspect/probe.h"

#include <fmt/format.h>

#include "core/image/value_text.h"
#include "core/sampler/texture_explain.h"
#include "core/sampler/texture_level.h"
#include "core/sampler/texture_unit.h"

namespace texscope {
namespace {

std::vector<Tap> read_taps(TexelReader& texels, const Sampler& sampler, const FetchTaps& found) {
    std::vector<Tap> taps;
    for (const SliceTaps& slice : std::span(found.slices).first(found.count)) {
        for (int i = 0; i < found.taps_in_slice; ++i) {
            Tap& tap = taps.emplace_back();
            if (slice.place[i].x != border_tap) tap.texel = slice.place[i];
            tap.unwrapped = {slice.taps.x.unwrapped + (i & 1), slice.taps.y.unwrapped + (i >> 1)};
            tap.weight = slice.taps.weight[i];
            tap.has_depth = texels.shape().depth > 1;
            tap.stored = tap.texel ? texels.stored_at(*tap.texel)
                                   : border_texel(texels.shape().format->layout, sampler);
        }
    }
    return taps;
}

void explain_place(Probe& probe) {
    const Shape& shape = probe.shape;
    Sampler sampler = probe.sampler;
    Coordinates at = probe.at;
    const auto say = [&](std::string about, std::string line) {
        probe.axis_steps.emplace_back(std::move(about), std::move(line));
    };
    if (shape.geometry == Geometry::linear_memory)
        return say("index",
                   fmt::format("{} of {}{}", at.layer, count_of(shape.size.area(), "texel"),
                               probe.taps.empty() ? ": outside, which reads as 0" : ""));
    const int level = shape.levels > 1 ? level_in_256ths(sampler, shape.levels, at.level) : 0;
    if (shape.levels > 1)
        say("level", fmt::format("{}{} becomes {}{}", at.level,
                                 sampler.level_bias != 0
                                     ? fmt::format(" with a bias of {}", sampler.level_bias)
                                     : "",
                                 level >> 8,
                                 (level & 255) != 0
                                     ? fmt::format(" + {}/256; the lines below are for level {}",
                                                   level & 255, level >> 8)
                                     : ""));
    if (const int layers = shape.depth / (is_cube(shape.geometry) ? 6 : 1);
        is_layered(shape.geometry))
        say("layer",
            fmt::format("{} of {}{}", at.layer, layers,
                        at.layer < 0 || at.layer >= layers ? ": outside, so the last" : ""));
    if (is_cube(shape.geometry)) {
        say("face",
            fmt::format("{}, along the direction's longest part", face_name(project_on_cube(at))));
        if (sampler.seamless_cubemap && sampler.filter == Filter::linear) {
            sampler.address_x = sampler.address_y = Address::clamp;
            const int face = probe.taps[0].texel->z;
            if (std::ranges::any_of(probe.taps,
                                    [&](const Tap& tap) { return tap.texel->z != face; }))
                say("seam",
                    "the footprint crosses an edge, so instead of the clamp below, the taps beyond "
                    "it "
                    "come from the next face");
        }
    }
    const Shape own = shape.level(level >> 8);
    const int longest = std::max(
        {own.size.width, own.size.height, shape.geometry == Geometry::volume ? own.depth : 1});
    say("x", explain_axis(sampler, sampler.address_x, own.size.width, at.x, longest));
    if (coordinates_of(shape.geometry) > 1)
        say("y", explain_axis(sampler, sampler.address_y, own.size.height, at.y, longest));
    else if (sampler.address_y == Address::border && sampler.filter == Filter::linear)
        say("y", "a 1D fetch is made at y = 0, where the border on y takes half of the weight");
    if (shape.geometry == Geometry::volume)
        say("z", explain_axis(sampler, sampler.address_z, own.depth, at.z, longest));
}

/// For a blend of several slices.
std::string explain_sum(const Probe& probe, int channel) {
    const TexelLayout layout = probe.shape.format->layout;
    std::vector<std::string> terms;
    for (const Tap& tap : probe.taps) {
        if (tap.weight > 0)
            terms.push_back(
                fmt::format("{}*{}", tap.weight, value_text(layout, tap.stored.word[channel], 6)));
    }
    return fmt::format("({}) / 256 becomes {} (0x{:08x})",
                       terms.empty() ? "0" : fmt::to_string(fmt::join(terms, " + ")),
                       bits_as<float>(probe.model.word[channel]), probe.model.word[channel]);
}

}  // namespace

std::vector<Tap> taps_of(TexelReader& texels, const Sampler& sampler, Coordinates at,
                         bool gathers) {
    Sampler used = sampler;
    if (gathers) used.filter = Filter::linear, used.least_level = used.most_level = 0;
    std::vector<Tap> taps =
        read_taps(texels, sampler, locate_fetch(texel_array(texels.shape()), used, at));
    for (Tap& tap : taps) tap.weight = gathers ? 256 : tap.weight;
    return taps;
}

std::vector<Probe> probe_texture(Texture& texture, bool on_gpu, const Sampler& sampler,
                                 std::span<const Coordinates> at) {
    const Shape& shape = texture.shape();
    const TexelLayout layout = shape.format->layout;
    const std::vector<Words> hardware =
        on_gpu && !at.empty() ? texture.sample(sampler, at) : std::vector<Words>();
    TexelReader texels(texture);
    std::vector<Probe> probes;
    for (const Coordinates& place : at) {
        const FetchTaps found = locate_fetch(texel_array(shape), sampler, place);
        Probe probe{place, shape, sampler, read_taps(texels, sampler, found)};
        FetchBits stored{};
        for (int i = 0; i < std::ssize(probe.taps); ++i)
            stored[i / found.taps_in_slice][i % found.taps_in_slice] = probe.taps[i].stored;
        probe.model = blend_fetch(layout, sampler, found, stored);

        if (on_gpu) probe.hardware = hardware[probes.size()];
        explain_place(probe);
        for (int c = 0; c < layout.channels; ++c)
            probe.channel_steps.push_back(
                found.count == 1
                    ? explain_blend(layout, sampler, found.slices[0].taps, stored[0], c)
                    : explain_sum(probe, c));
        probes.push_back(std::move(probe));
    }
    return probes;
}

std::string tap_place_text(const Tap& tap) {
    if (!tap.texel) return "border";
    const TexelPlace& place = *tap.texel;
    return fmt::format("({}, {}{}){}", place.x, place.y,
                       tap.has_depth ? fmt::format(", {}", place.z) : "",
                       place.level > 0 ? fmt::format(" of level {}", place.level) : "");
}

}  // namespace texscope
