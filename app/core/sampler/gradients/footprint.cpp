#include "core/sampler/gradients/footprint.h"

#include <algorithm>
#include <cmath>

#include "core/sampler/gradients/short_float.h"
#include "core/sampler/reciprocal.h"
#include "core/sampler/texture_level.h"

namespace texscope {
namespace {

using namespace short_float;
using Vector = std::array<Short, 3>;

Short in_texels(Short gradient, int size) {
    return multiply(gradient, shortened(static_cast<float>(size)));
}

/// The longest part, 11/32 of the next and a quarter of the last stand in for a square root.
Short length_of(Vector parts, double factor) {
    for (Short& part : parts) part = std::abs(part);
    std::sort(parts.begin(), parts.end());
    return add(scale(parts[2], factor),
               add(scale(parts[1], factor * 11 / 32), scale(parts[0], factor / 4)));
}

struct CubePoint {
    int face;
    std::array<float, 3> place;
};

CubePoint onto_cube(std::array<float, 3> direction) {
    const float factor =
        approximate_reciprocal(longest_part(direction[0], direction[1], direction[2]));
    for (float& part : direction) part *= factor;
    const int face = face_towards(direction[0], direction[1], direction[2]);
    direction[face / 2] = face % 2 == 0 ? 1 : -1;
    return {face, direction};
}

/// The way from `at` to its neighbour along the cube's faces, in texels along the x and y of its
/// own face. Returns whether it crosses an edge.
bool unfold(const std::array<float, 3>& at, const std::array<float, 3>& gradient, int side,
            Vector& way) {
    const CubePoint from = onto_cube(at);
    const CubePoint to = onto_cube({at[0] + gradient[0], at[1] + gradient[1], at[2] + gradient[2]});
    const int face = from.face;
    const Short half_side = shortened(static_cast<float>(side)) / 2;
    const auto seen_from_face = [face](const std::array<float, 3>& place) {
        return std::array{across_face(face, place[0], place[2]),
                          down_face(face, place[1], place[2]), place[face / 2]};
    };
    for (int axis = 0; axis < 3; ++axis)
        way[axis] =
            multiply(difference(seen_from_face(to.place)[axis], seen_from_face(from.place)[axis]),
                     half_side);
    if (face / 2 != to.face / 2) {
        Short& crossing = way[to.face / 2 == (face < 2 ? 2 : 0) ? 0 : 1];
        crossing = add(std::abs(crossing), std::abs(way[2]));
    }
    // The opposite face is a whole turn away.
    way[2] = to.face == (face ^ 1) ? in_texels(1, side) : 0;
    return face != to.face;
}

/// From a table of the parts' first four bits, each entry taken at its middle.
std::array<int, 2> direction_of(const Vector& way, double factor) {
    const Short x = scale(std::abs(way[0]), factor);
    const Short y = scale(std::abs(way[1]), factor);
    const double step = 64 * last_place(std::max(x, y));
    const auto entry = [step](Short part) {
        return part < step / 4 ? 0 : std::floor(part / step) + 0.5;
    };
    const double length = std::hypot(entry(x), entry(y));
    return {static_cast<int>(std::lround(std::copysign(64 * entry(x) / length, way[0]))),
            static_cast<int>(std::lround(std::copysign(64 * entry(y) / length, way[1])))};
}

/// The logarithm of the most samples, in whole 16ths.
int most_stretch(const Sampler& sampler) {
    return 16 * static_cast<int>(16 * std::log2(most_samples(sampler)));
}

/// From a pixel to its neighbours, in texels.
struct Ways {
    /// Along x, along y, and then the two diagonals.
    std::array<Vector, 4> to{};
    bool cross_edge = false;
};

Ways ways_to_neighbours(const TexelArray& array, bool normalized, const std::array<float, 3>& place,
                        const Gradients& gradients) {
    const std::array<int, 3> size{array.width, array.height, array.depth};
    const int axes = coordinates_of(array.geometry);
    Ways ways;
    for (int i = 0; i < 2; ++i) {
        if (is_cube(array.geometry)) {
            ways.cross_edge |= unfold(place, gradients[i], array.width, ways.to[i]);
            continue;
        }
        for (int axis = 0; axis < axes; ++axis) {
            // With three coordinates, a GPU fetches at the neighbours too, and subtracts.
            const float step = gradients[i][axis];
            ways.to[i][axis] =
                in_texels(axes == 3 ? difference(place[axis] + step, place[axis]) : shortened(step),
                          normalized ? size[axis] : 1);
        }
    }
    const int longer = length_of(ways.to[0], 1) > length_of(ways.to[1], 1) ? 0 : 1;
    for (int axis = 0; axis < axes && !ways.cross_edge; ++axis) {
        ways.to[2][axis] = add(ways.to[0][axis], ways.to[1][axis]);
        ways.to[3][axis] = add(ways.to[longer][axis], -ways.to[1 - longer][axis]);
    }
    return ways;
}

}  // namespace

GradientFootprint footprint_of_gradients(const TexelArray& array, const Sampler& sampler,
                                         const Coordinates& at, const Gradients& gradients) {
    const auto [ways, cross_edge] =
        ways_to_neighbours(array, sampler.normalized, {at.x, at.y, at.z}, gradients);
    // A diagonal counts at 11/16, in place of the square root of a half.
    const auto factor = [](int way) { return way < 2 ? 1 : 11.0 / 16; };
    int longest = 0;
    Short length = 0;
    for (const int way : {0, 2, 1, 3}) {  // the first wins a tie
        if (const Short own = length_of(ways[way], factor(way)); own > length)
            longest = way, length = own;
    }
    const int long_side = logarithm(length);
    if (most_samples(sampler) == 1 || length == 0 || cross_edge ||
        array.geometry == Geometry::volume || array.geometry == Geometry::lines)
        return {long_side};

    const Short area = add(multiply(ways[0][0], ways[1][1]), -multiply(ways[0][1], ways[1][0]));
    const int stretch =
        std::clamp(2 * long_side - logarithm(std::abs(area)), 0, most_stretch(sampler));
    // Samples lie no closer than a texel, so a footprint that is narrower has fewer.
    return {long_side - stretch, std::clamp(long_side, 0, stretch),
            direction_of(ways[longest], factor(longest))};
}

}  // namespace texscope
