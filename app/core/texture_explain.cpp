#include "core/texture_explain.h"

#include <fmt/format.h>

#include "core/texture_unit.h"

namespace texscope {

std::string explain_axis(const Sampler& sampler, Address requested, int size, float coordinate) {
    const AxisTaps taps = axis_taps(sampler, requested, size, coordinate);
    if (sampler.filter == Filter::point) {
        return fmt::format("{} -> texel {}", coordinate, taps.index[0]);
    }
    return fmt::format("{} -> texels {} and {}, fraction {}/256", coordinate, taps.index[0],
                       taps.index[1], taps.fraction);
}

std::string explain_blend(TexelLayout layout, const Sampler& sampler, const Footprint& taps,
                          const Words (&stored)[4], int channel) {
    std::string text;
    for (int tap = 0; tap < 4; ++tap) {
        if (taps.weight[tap] == 0) continue;
        text += fmt::format("{}{}/256 * 0x{:x}", text.empty() ? "" : " + ", taps.weight[tap],
                            stored[tap].word[channel]);
    }
    return fmt::format("{} -> 0x{:08x}", text, blend(layout, sampler, taps, stored).word[channel]);
}

}  // namespace texscope
