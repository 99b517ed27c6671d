#include "core/sampler/texture_level.h"

#include <algorithm>
#include <cmath>

namespace texscope {
namespace {

int fixed(float value, float limit) {
    return std::isnan(value) ? 0 : static_cast<int>(256 * std::clamp(value, -limit, limit));
}

}  // namespace

int most_samples(const Sampler& sampler) {
    if (sampler.anisotropy >= 16) return 16;
    return sampler.anisotropy < 2 ? 1 : static_cast<int>(std::min(sampler.anisotropy, 12U) & ~1U);
}

int level_in_256ths(const Sampler& sampler, int levels, float level) {
    // The trilinear optimization blends only around the middle between two levels, with a slope of
    // so many quarters. The driver adds where that starts to the bias.
    const int samples = sampler.exact_trilinear ? 1 : most_samples(sampler);
    const int slope = samples >= 8 ? 8 : (samples >= 4 ? 7 : (samples >= 2 ? 6 : 4));
    const float start = 0.5F - 2.0F / static_cast<float>(slope);
    int chosen = fixed(level, 128) + fixed(sampler.level_bias - start, 15);
    chosen = (chosen & ~255) + std::min((chosen & 255) * slope / 4, 256);
    chosen =
        std::max(std::min(chosen, fixed(sampler.most_level, 128)), fixed(sampler.least_level, 128));
    chosen = std::clamp(chosen, 0, 256 * (levels - 1));
    return sampler.mipmap_filter == Filter::linear ? chosen : (chosen + 128) & ~255;
}

}  // namespace texscope
