#include "pipeline/inspect/comparison.h"

#include <fmt/format.h>

#include "core/image/measure.h"

namespace texscope {
namespace {

int levels_of(TexelLayout layout) {
    const int all = (1 << 8 * std::min<int>(layout.channel_bytes, 2)) - 1;
    if (layout.numeric == Numeric::snorm) return all / 2;
    return layout.numeric == Numeric::unorm || layout.numeric == Numeric::srgb ? all : 0;
}

}  // namespace

Comparison compare_textures(const HeldTexture& a, const HeldTexture& b) {
    const Format& first = *a.shape().format;
    const Format& second = *b.shape().format;
    const int channels = std::min({a.channels, b.channels, first.channels(), second.channels()});
    const int levels =
        levels_of(first.layout) == levels_of(second.layout) ? levels_of(first.layout) : 0;
    return {a.texture->compare(*b.texture, channels), a.shape().stacked(), channels, levels};
}

std::string describe_largest(const Comparison& comparison) {
    const std::string amount =
        comparison.levels > 0
            ? fmt::format(
                  "{} of {}",
                  count_of(static_cast<u64>(std::llround(comparison.largest * comparison.levels)),
                           "level"),
                  with_commas(comparison.levels))
            : fmt::format("{:.6g}", comparison.largest);
    return fmt::format("{} in {}", amount, "RGBA"[comparison.largest_channel % 4]);
}

std::string describe_channels(const Comparison& comparison) {
    const u32 named =
        comparison.texels > 0 ? comparison.differing_channels : (1U << comparison.channels) - 1;
    std::string text;
    for (u32 c = 0; c < 4; ++c) {
        const u32 rest = named >> c;
        if ((rest & 1) == 0) continue;
        if (!text.empty()) text += rest == 1 ? " and " : ", ";
        text += "RGBA"[c];
    }
    return text;
}

std::string describe(const Comparison& comparison) {
    const std::string texels = count_of(comparison.size.area(), "texel");
    if (comparison.texels == 0)
        return fmt::format("all {} are the same in {}", texels, describe_channels(comparison));
    return fmt::format("{} of {} differ in {}, by at most {} (RMS {:.3g}{})",
                       with_commas(comparison.texels), texels, describe_channels(comparison),
                       describe_largest(comparison),
                       root_mean_square(comparison) * std::max(comparison.levels, 1),
                       comparison.levels > 0 ? " levels" : "");
}

}  // namespace texscope
