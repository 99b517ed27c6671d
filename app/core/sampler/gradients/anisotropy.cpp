#include "core/sampler/gradients/anisotropy.h"

#include <algorithm>
#include <cmath>

#include "core/sampler/texture_level.h"

namespace texscope {
namespace {

/// `unit` times two to the power of so many 256ths, as the unit's tables hold it.
int power(int unit, int exponent) {
    return static_cast<int>(std::lround(unit * std::exp2(exponent / 256.0)));
}

/// The samples in one level.
struct Row {
    int level;
    int weight;
    /// Logarithms in 256ths: of the number of samples, and of the texels between two.
    int stretch;
    int spacing;
};

/// From the middle to the nearest sample. Two samples move together as the stretch falls to none.
int half_step(const Row& row, int direction) {
    if (row.stretch < 256) direction = (direction * (256 - power(256, -row.stretch)) + 64) >> 7;
    return direction * (power(128, row.spacing) >> 1) >> 6;
}

void add_row(std::vector<RowSample>& samples, const Row& row, std::array<int, 2> direction) {
    if (row.stretch == 0) return samples.push_back({.level = row.level, .weight = row.weight});
    // The table's last entry is a half, which is the next octave's first.
    const int stretch = row.stretch + (row.stretch % 256 == 255 ? 1 : 0);
    const int octave = stretch >> 8;
    const int halvings = std::clamp(octave, 1, 2);
    const int side = 128 << halvings;
    const int each = octave == 0 ? side : power(256, -(stretch & 255)) >> (octave - halvings);
    const int pairs = (side + each - 1) / each;
    // Samples span equal parts of the row, but the outermost only what is left. The level's weight
    // is rounded at the parts' edges, so that none of it is lost.
    const auto edge = [&](int index) {
        return share_of(row.weight, std::clamp(index * each, -side, side));
    };
    for (int index = -pairs; index < pairs; ++index) {
        samples.push_back({row.level,
                           {(2 * index + 1) * half_step(row, direction[0]),
                            (2 * index + 1) * half_step(row, direction[1])},
                           edge(index + 1) - edge(index),
                           halvings});
    }
}

}  // namespace

std::vector<RowSample> samples_along(const GradientFootprint& area, const Sampler& sampler,
                                     int levels) {
    const int chosen = level_in_256ths(sampler, levels, static_cast<float>(area.level) / 256);
    const int fraction = chosen & 255;
    std::vector<RowSample> samples;
    add_row(samples, {chosen >> 8, 256 - fraction, area.stretch, fraction}, area.direction);
    if (fraction != 0)
        add_row(samples,
                {(chosen >> 8) + 1, fraction, std::max(area.stretch - (256 - fraction), 0), 0},
                area.direction);
    return samples;
}

}  // namespace texscope
