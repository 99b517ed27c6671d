#include "core/sampler/texture_level.h"

#include <algorithm>
#include <cmath>

#include "core/sampler/reciprocal.h"

namespace texscope {
namespace {

/// The unit measures gradients in floats with nine fraction bits, and cuts every result.
using Short = double;
using Vector = std::array<Short, 3>;

double last_place(double value) { return value == 0 ? 1 : std::ldexp(1.0, std::ilogb(value) - 9); }
double cut_to(double value, double step) { return std::trunc(value / step) * step; }
Short cut(double value) { return cut_to(value, last_place(value)); }

/// A difference keeps one more bit of the smaller number than a sum does.
Short add(Short a, Short b) {
    const double step = last_place(std::max(std::abs(a), std::abs(b))) / 2;
    return cut(cut_to(a, step) + cut_to(b, step));
}

/// By a constant, with half a place added to `value` in the constant's first bit.
Short scale(Short value, double factor) {
    if (value == 0) return 0;
    return cut(value * factor + std::ldexp(last_place(value), std::ilogb(factor) - 1));
}

/// The multiplier leaves out the products of bits below an eighth of the last place, and adds
/// seven eighths for them.
Short in_texels(Short gradient, int size) {
    if (gradient == 0) return 0;
    const auto digits = static_cast<i64>(std::abs(gradient) / last_place(gradient));
    const int top = std::ilogb(size);
    i64 eighths = 7;
    for (int bit = std::max(top - 9, 0); bit <= top; ++bit)
        eighths += (size >> bit & 1) * (digits << 3 >> (top - bit));
    return std::copysign(
        cut(std::ldexp(static_cast<double>(eighths), top - 3) * last_place(gradient)), gradient);
}

/// The longest part, 11/32 of the next and a quarter of the last stand in for a square root.
Short length_of(Vector parts, double factor) {
    for (Short& part : parts) part = std::abs(part);
    std::sort(parts.begin(), parts.end());
    return add(scale(parts[2], factor),
               add(scale(parts[1], factor * 11 / 32), scale(parts[0], factor / 4)));
}

/// From a table of the first eight fraction bits, each entry taken at its middle.
float logarithm(Short length) {
    if (length == 0) return base_level;
    const int entry = static_cast<int>(length / last_place(length)) / 2 - 256;
    const double fraction =
        entry == 0 ? 0 : std::floor(256 * std::log2(1 + (entry + 0.5) / 256) + 0.47);
    return static_cast<float>(std::ilogb(length) + std::min(fraction, 255.0) / 256);
}

Short shortened(float value) {
    return std::isnan(value) ? 0 : cut(std::clamp(value, -0x1p100F, 0x1p100F));
}

std::array<float, 3> onto_cube(std::array<float, 3> direction) {
    const float factor =
        approximate_reciprocal(longest_part(direction[0], direction[1], direction[2]));
    for (float& part : direction) part *= factor;
    return direction;
}

/// The way from `at` to its neighbour, along the cube's faces. Returns whether it crosses an edge.
bool unfold(const std::array<float, 3>& at, const std::array<float, 3>& gradient, Vector& way) {
    const auto from = onto_cube(at);
    const auto to = onto_cube({at[0] + gradient[0], at[1] + gradient[1], at[2] + gradient[2]});
    const int face = face_towards(from[0], from[1], from[2]);
    const int next_face = face_towards(to[0], to[1], to[2]);
    for (int axis = 0; axis < 3; ++axis) way[axis] = shortened(to[axis] - from[axis]) / 2;
    if (face / 2 != next_face / 2)
        way[next_face / 2] = add(std::abs(way[next_face / 2]), std::abs(way[face / 2]));
    // The opposite face is a whole turn away.
    way[face / 2] = next_face == (face ^ 1) ? 1 : 0;
    return face != next_face;
}

/// 2 to 16, in steps of 2.
int most_samples(const Sampler& sampler) {
    return sampler.anisotropy < 2 ? 1 : static_cast<int>(std::min(sampler.anisotropy, 16U) & ~1U);
}

}  // namespace

int level_in_256ths(const Sampler& sampler, int levels, float level) {
    const auto fixed = [](float value, float limit) {
        return std::isnan(value) ? 0 : static_cast<int>(256 * std::clamp(value, -limit, limit));
    };
    const bool blends = sampler.mipmap_filter == Filter::linear;
    // The trilinear optimization blends only around the middle between two levels, with a slope of
    // so many quarters. The driver adds where that starts to the bias.
    const int samples = blends && !sampler.exact_trilinear ? most_samples(sampler) : 1;
    const int slope = samples >= 8 ? 8 : (samples >= 4 ? 7 : (samples >= 2 ? 6 : 4));
    const float start = 0.5F - 2.0F / static_cast<float>(slope);
    int chosen = fixed(level, 128) + std::min(fixed(sampler.level_bias - start, 16), 16 * 256 - 1);
    chosen = (chosen & ~255) + std::min((chosen & 255) * slope / 4, 256);
    chosen =
        std::max(std::min(chosen, fixed(sampler.most_level, 128)), fixed(sampler.least_level, 128));
    chosen = std::clamp(chosen, 0, 256 * (levels - 1));
    return blends ? chosen : (chosen + 128) & ~255;
}

GradientFootprint footprint_of_gradients(const TexelArray& array, const Sampler& sampler,
                                         const Coordinates& at, const Gradients& gradients) {
    const std::array<float, 3> place{at.x, at.y, at.z};
    const bool has_faces = is_cube(array.geometry);
    const std::array<int, 3> size{array.width, array.height, has_faces ? array.width : array.depth};
    const int axes = coordinates_of(array.geometry);
    std::array<Vector, 4> ways{};
    bool crosses_edge = false;
    for (int i = 0; i < 2; ++i) {
        if (has_faces) crosses_edge |= unfold(place, gradients[i], ways[i]);
        for (int axis = 0; axis < axes; ++axis) {
            // With three coordinates, a GPU fetches at the neighbours and subtracts.
            const float step =
                axes == 3 ? place[axis] + gradients[i][axis] - place[axis] : gradients[i][axis];
            ways[i][axis] = in_texels(has_faces ? ways[i][axis] : shortened(step),
                                      sampler.normalized ? size[axis] : 1);
        }
    }
    // The diagonals count too, at 11/16 in place of the square root of a half.
    for (int axis = 0; axis < axes && !crosses_edge; ++axis) {
        ways[2][axis] = add(ways[0][axis], ways[1][axis]);
        ways[3][axis] = add(ways[0][axis], -ways[1][axis]);
    }
    const auto factor = [](int way) { return way < 2 ? 1 : 11.0 / 16; };
    int longest = 0;
    Short length = 0;
    for (int way = 0; way < 4; ++way) {
        if (const Short own = length_of(ways[way], factor(way)); own > length)
            longest = way, length = own;
    }
    // A GPU has no anisotropy for volumes and for layers of lines; that of cubes is not modelled.
    if (most_samples(sampler) == 1 || axes == 3 || array.geometry == Geometry::lines || length == 0)
        return {logarithm(length)};

    const double area = std::abs(ways[0][0] * ways[1][1] - ways[0][1] * ways[1][0]);
    const double width = std::clamp(area / length, length / most_samples(sampler), length);
    const auto along = [&](int axis) {
        return static_cast<float>(ways[longest][axis] * factor(longest) /
                                  (sampler.normalized ? size[axis] : 1));
    };
    // Samples lie a texel apart in the level that is read, so a finer or coarser one changes their
    // number.
    const int wanted = level_in_256ths({.mipmap_filter = Filter::linear,
                                        .level_bias = sampler.level_bias,
                                        .least_level = sampler.least_level,
                                        .most_level = 128},
                                       128, logarithm(cut(width)));
    const double spacing =
        std::exp2(wanted / 256.0 - std::clamp<double>(sampler.level_bias, -16, 16));
    const double stretch = std::clamp<double>(length / spacing, 1, most_samples(sampler));
    const double beyond =
        wanted - std::min(wanted, level_in_256ths({.mipmap_filter = Filter::linear,
                                                   .most_level = sampler.most_level},
                                                  array.levels, 128));
    const auto shrink = static_cast<float>(std::exp2(-beyond / 256));
    return {logarithm(cut(width)), static_cast<float>(stretch), along(0) * shrink,
            along(1) * shrink};
}

}  // namespace texscope
