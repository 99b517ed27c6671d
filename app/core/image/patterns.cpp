#include "core/image/patterns.h"

#include <cmath>
#include <numbers>

#include "core/image/convert.h"
#include "core/image/uv_grid.h"

namespace texscope {
namespace {

Color grey(float level) { return {level, level, level, 1}; }

float unit_noise(u32 x, u32 y, u32 stream) {
    u32 h = x * 0x9e3779b1U ^ y * 0x85ebca77U ^ (stream + 1) * 0xc2b2ae3dU;
    for (int round = 0; round < 3; ++round) h = (h ^ h >> 15) * 0x2c1b3c6dU;
    return static_cast<float>(h >> 8) * 0x1p-24F;
}

/// Rings whose frequency rises outwards and reaches half a cycle a texel at the edge.
float zone_plate(Point at, double dz, Size size) {
    const double dx = at.x + 0.5 - size.width / 2.0;
    const double dy = at.y + 0.5 - size.height / 2.0;
    const double phase =
        std::numbers::pi * (dx * dx + dy * dy + dz * dz) / std::max(size.width, size.height);
    return static_cast<float>(0.5 + 0.5 * std::cos(phase));
}

/// Most cells of a coarse grid hold one disc, at a place of its own.
bool in_spot(Point at) {
    constexpr int cell = 40;
    const auto column = static_cast<u32>(at.x / cell);
    const auto row = static_cast<u32>(at.y / cell);
    if (unit_noise(column, row, 7) > 0.6F && column + row > 0) return false;
    const float dx = static_cast<float>(at.x % cell) - 7 - 26 * unit_noise(column, row, 5);
    const float dy = static_cast<float>(at.y % cell) - 7 - 26 * unit_noise(column, row, 6);
    return std::hypot(dx, dy) < 3.5F + 3 * unit_noise(column, row, 8);
}

/// A head as a CT scan has it: a dense shell around soft tissue, with cavities and lumps.
float phantom(const std::array<double, 3>& at) {
    struct Ellipsoid {
        std::array<double, 3> centre, radii;
        float density;
    };
    // Later ones replace earlier ones.
    constexpr Ellipsoid parts[] = {{{0, 0, 0}, {0.72, 0.9, 0.8}, 0.6F},
                                   {{0, 0.01, 0}, {0.66, 0.84, 0.74}, 0.2F},
                                   {{-0.22, 0, 0}, {0.13, 0.38, 0.24}, 0.05F},
                                   {{0.22, 0.04, 0}, {0.11, 0.3, 0.22}, 0.05F},
                                   {{0, -0.52, 0.05}, {0.22, 0.2, 0.3}, 0.42F},
                                   {{-0.3, 0.52, -0.06}, {0.11, 0.11, 0.11}, 1},
                                   {{0.12, 0.58, 0.03}, {0.07, 0.07, 0.07}, 1},
                                   {{0.36, -0.2, 0.42}, {0.13, 0.13, 0.13}, 0.85F}};
    float density = 0;
    for (const Ellipsoid& part : parts) {
        const auto along = [&](int axis) {
            return (at[axis] - part.centre[axis]) / part.radii[axis];
        };
        // A soft edge, so that a ray-caster's gradients show no steps.
        const double inside = (1 - std::hypot(along(0), along(1), along(2))) * part.radii[0] / 0.03;
        density = std::lerp(density, part.density,
                            static_cast<float>(std::clamp(inside + 0.5, 0.0, 1.0)));
    }
    return density;
}

Color pattern_color(Pattern pattern, Point at, int z, const Shape& shape) {
    const Size size = shape.size;
    const bool is_volume = shape.geometry == Geometry::volume;
    const auto centred = [](int position, int length) { return (2.0 * position + 1) / length - 1; };
    const auto ramp = [](int position, int length) {
        return static_cast<float>(position) / static_cast<float>(std::max(length - 1, 1));
    };
    const auto noise = [&](u32 stream) { return unit_noise(at.x, at.y + z * size.height, stream); };
    switch (pattern) {
        case Pattern::uv_grid: return uv_grid_color(at, size);
        case Pattern::checker: {
            const int cell = std::max(1, std::min(size.width, size.height) / 8);
            return grey((at.x / cell + at.y / cell + (is_volume ? z / cell : z)) % 2 == 0 ? 1 : 0);
        }
        case Pattern::zone_plate:
            return grey(zone_plate(at, is_volume ? z + 0.5 - shape.depth / 2.0 : 0, size));
        case Pattern::gradient:
            return {ramp(at.x, size.width), ramp(at.y, size.height),
                    shape.depth > 1 ? ramp(z, shape.depth) : 1 - ramp(at.x, size.width), 1};
        case Pattern::noise: return {noise(0), noise(1), noise(2), 1};
        case Pattern::impulse:
            return grey(at == Point{size.width / 2, size.height / 2} && z == shape.depth / 2 ? 1
                                                                                             : 0);
        case Pattern::spots: return grey(in_spot(at) ? 1 : 0);
        case Pattern::phantom:
            return grey(phantom(
                {centred(at.x, size.width), centred(at.y, size.height), centred(z, shape.depth)}));
        case Pattern::zero: break;
    }
    return {};
}

}  // namespace

std::optional<Pattern> find_pattern(std::string_view name) {
    const auto& names = Names<Pattern>::names;
    std::string wanted = lower_case(name);
    std::replace(wanted.begin(), wanted.end(), '_', '-');
    const auto* const found = std::find(names.begin(), names.end(), wanted);
    if (found == names.end()) return std::nullopt;
    return static_cast<Pattern>(found - names.begin());
}

Image make_pattern(Pattern pattern, const Shape& shape) {
    Image image(shape);
    if (pattern == Pattern::zero) return image;
    const double white = shape.format->white();
#pragma omp parallel for if (shape.stacked().area() > 100000)
    for (int y = 0; y < shape.stacked().height; ++y) {
        for (int x = 0; x < shape.size.width; ++x) {
            const Color color =
                pattern_color(pattern, {x, y % shape.size.height}, y / shape.size.height, shape);
            for (int c = 0; c < shape.format->channels(); ++c) {
                image.set_value({x, y}, c, color[c] * white);
            }
        }
    }
    fill_levels(image, 1);
    return image;
}

}  // namespace texscope
