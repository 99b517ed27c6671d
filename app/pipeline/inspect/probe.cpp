#include "pipeline/inspect/probe.h"

#include <fmt/format.h>

#include "core/sampler/texture_explain.h"
#include "core/sampler/texture_unit.h"

namespace texscope {

std::vector<Tap> taps_of(TexelReader& texels, const Sampler& sampler, Coordinates at,
                         bool gathers) {
    const Size size = texels.shape().size;
    const Footprint found = gathers ? gather_footprint(sampler, size.width, size.height, at.x, at.y)
                                    : footprint(sampler, size.width, size.height, at.x, at.y);
    std::vector<Tap> taps(gathers || sampler.filter == Filter::linear ? 4 : 1);
    for (int i = 0; i < std::ssize(taps); ++i) {
        const Point texel{found.x.index[i & 1], found.y.index[i >> 1]};
        Tap& tap = taps[i];
        if (texel.x != border_tap && texel.y != border_tap) tap.texel = texel;
        tap.unwrapped = {found.x.unwrapped + (i & 1), found.y.unwrapped + (i >> 1)};
        tap.weight = gathers ? 256 : found.weight[i];
        tap.stored =
            tap.texel ? texels.stored(texel) : border_texel(texels.shape().format->layout, sampler);
    }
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
        Probe probe{place, shape, sampler, taps_of(texels, sampler, place, false)};
        Words stored[4] = {};
        for (std::size_t i = 0; i < probe.taps.size(); ++i) stored[i] = probe.taps[i].stored;
        const Footprint taps =
            footprint(sampler, shape.size.width, shape.size.height, place.x, place.y);
        probe.model = blend(layout, sampler, taps, stored);
        if (on_gpu) probe.hardware = hardware[probes.size()];
        probe.axis_steps = {
            explain_axis(sampler, sampler.address_x, shape.size.width, place.x, shape.size.height),
            explain_axis(sampler, sampler.address_y, shape.size.height, place.y, shape.size.width)};
        for (int c = 0; c < layout.channels; ++c)
            probe.channel_steps.push_back(explain_blend(layout, sampler, taps, stored, c));
        probes.push_back(std::move(probe));
    }
    return probes;
}

std::string tap_place_text(const Tap& tap) {
    return tap.texel ? fmt::format("({}, {})", tap.texel->x, tap.texel->y) : "border";
}

}  // namespace texscope
