// The kinds of texture that CUDA has. Shared with kernels: see portable.h.
#pragma once

#if !defined(__CUDACC__)
#include <cmath>
#endif

#include "core/portable.h"

namespace texscope {

/// The plurals are layered.
enum class Geometry : u8 { none, line, plane, volume, lines, planes, cube, cubes, linear_memory };

TEXSCOPE_SHARED constexpr bool is_layered(Geometry geometry) {
    return geometry == Geometry::lines || geometry == Geometry::planes ||
           geometry == Geometry::cubes;
}
TEXSCOPE_SHARED constexpr bool is_cube(Geometry geometry) {
    return geometry == Geometry::cube || geometry == Geometry::cubes;
}
/// Not counting the layer.
TEXSCOPE_SHARED constexpr int coordinates_of(Geometry geometry) {
    if (geometry == Geometry::plane || geometry == Geometry::planes) return 2;
    return geometry == Geometry::volume || is_cube(geometry) ? 3 : 1;
}

/// A cubemap's faces are addressed as layers.
TEXSCOPE_SHARED constexpr bool suits_surface(Geometry access, Geometry array) {
    return access == (is_cube(array) ? Geometry::planes : array);
}
/// Measured on an H100: a 2D surface access, layered or not, is made on any array that has rows.
/// The other mismatches are dropped.
TEXSCOPE_SHARED constexpr bool reaches_other_geometry(Geometry access, Geometry array) {
    return coordinates_of(access) == 2 && coordinates_of(array) >= 2;
}

/// `z` is the slice, the layer, or six times the layer plus the face.
struct TexelPlace {
    int x = 0, y = 0, z = 0, level = 0;

    TEXSCOPE_SHARED bool operator==(const TexelPlace& other) const {
        return x == other.x && y == other.y && z == other.z && level == other.level;
    }
};

/// The level that a fetch asks for if it names none. No bias reaches level 0 from here.
constexpr float base_level = -32;

/// What a fetch is given. For a cubemap x, y and z are a direction.
struct Coordinates {
    float x = 0, y = 0, z = 0;
    int layer = 0;  // or the index into linear memory
    float level = 0;
};

/// The part of a direction that picks the face. Like a GPU, it passes over a NaN; the host's fmaxf
/// does so only for a quiet one.
TEXSCOPE_SHARED float longest_part(float x, float y, float z) {
    const auto longer = [](float a, float b) { return a > b || !(b >= 0) ? a : b; };
    return longer(longer(fabsf(x), fabsf(y)), fabsf(z));
}

/// Of a direction whose longest part is about 1. NaN is shorter than any number.
TEXSCOPE_SHARED int face_towards(float x, float y, float z) {
    const float side_x = fmaxf(fabsf(x), -1);
    const float side_y = fmaxf(fabsf(y), -1);
    const float side_z = fmaxf(fabsf(z), -1);
    const int axis = side_z >= side_x && side_z >= side_y ? 2 : (side_y >= side_x ? 1 : 0);
    return 2 * axis + ((axis == 2 ? z : (axis == 1 ? y : x)) < 0 ? 1 : 0);
}

/// The parts of a direction along a face's own x and y.
template <class Real>
TEXSCOPE_SHARED Real across_face(int face, Real x, Real z) {
    return face == 0 ? -z : (face == 1 ? z : (face == 5 ? -x : x));
}
template <class Real>
TEXSCOPE_SHARED Real down_face(int face, Real y, Real z) {
    return face == 2 ? z : (face == 3 ? -z : -y);
}

/// From -1 to 1 into 0 to 1, cut to the most bits that a normalized coordinate keeps.
TEXSCOPE_SHARED float face_coordinate(float part) {
    if (!(fabsf(part) >= 0x1p-126F)) return 0.5F;
    return floorf(fminf(fmaxf(part, -1), 1) * 0x1p22F) * 0x1p-23F + 0.5F;
}

/// Turns a direction into x and y from 0 to 1 on a face, and returns the face. `scale` is the
/// reciprocal of its longest part.
TEXSCOPE_SHARED int project_on_cube(float& x, float& y, float z, float scale) {
    const int face = face_towards(x * scale, y * scale, z * scale);
    x = face_coordinate(across_face(face, x, z) * scale);
    y = face_coordinate(down_face(face, y, z) * scale);
    return face;
}

/// The inverse of project_on_cube, also beyond the face's edges.
TEXSCOPE_SHARED Coordinates cube_direction(int face, float x, float y) {
    const float across = 2 * x - 1;
    const float down = 2 * y - 1;
    const float sign = face % 2 == 0 ? 1 : -1;
    if (face < 2) return {sign, -down, -sign * across};
    return face < 4 ? Coordinates{across, sign, sign * down}
                    : Coordinates{sign * across, -down, sign};
}

}  // namespace texscope
