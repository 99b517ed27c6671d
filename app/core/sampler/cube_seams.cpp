#include "core/sampler/cube_seams.h"

#include <algorithm>
#include <utility>

namespace texscope {
namespace {

/// The texel of the next face that a seamless cubemap takes for one beyond an edge, as if the cube
/// were unfolded.
TexelPlace across_seam(const TexelPlace& place, int side) {
    const auto centre = [side](int index) {
        return (static_cast<float>(index) + 0.5F) / static_cast<float>(side);
    };
    const int x = std::clamp(place.x, 0, side - 1);
    const int y = std::clamp(place.y, 0, side - 1);
    const int beyond = std::min(std::abs(place.x - x) + std::abs(place.y - y), side);
    const auto onto_edge = [&](int index) { return std::clamp(centre(index), 0.0F, 1.0F); };
    const int face = place.z % 6;
    Coordinates at = cube_direction(face, onto_edge(place.x), onto_edge(place.y));
    (face < 2 ? at.x : (face < 4 ? at.y : at.z)) *= 1 - 2 * centre(beyond - 1);
    const int next_face = project_on_cube(at.x, at.y, at.z, 1);
    const auto index = [side](float coordinate) {
        return static_cast<int>(coordinate * static_cast<float>(side));
    };
    return {index(at.x), index(at.y), place.z - face + next_face, place.level};
}

bool leaves_face(const AxisTaps& taps) {
    return taps.index[0] == border_tap || taps.index[1] == border_tap;
}

/// At a corner, taps that both lie beyond an edge move back onto it.
AxisTaps on_edge(const AxisTaps& taps, int side) {
    if (taps.unwrapped < -1) return {-1, {border_tap, 0}, 0};
    return taps.unwrapped < side ? taps : AxisTaps{side - 1, {side - 1, border_tap}, 255};
}

}  // namespace

SliceTaps seamless_slice(const TexelArray& array, const Sampler& sampler, const Coordinates& at,
                         const RowSample& sample) {
    const auto [level, offset, weight, halvings] = sample;
    const int side = array.size_at(level)[0];
    const int bits = array.coordinate_bits_at(level, 0);
    // The border mode keeps the fraction at an edge.
    AxisTaps across = axis_taps(sampler, Address::border, side, at.x, bits, offset[0]);
    AxisTaps down = axis_taps(sampler, Address::border, side, at.y, bits, offset[1]);
    if (leaves_face(across) && leaves_face(down)) {
        across = on_edge(across, side);
        down = on_edge(down, side);
    }
    // Beyond the next face too, both taps are its last texel, which counts as one.
    for (AxisTaps* taps : {&across, &down}) {
        if (taps->unwrapped < -side || taps->unwrapped >= 2 * side - 1) taps->fraction = 0;
    }
    SliceTaps slice = slice_of(split_weight(weight, across, down), at.layer, level);
    auto& [taps, places, shares_corner] = slice;
    int corner = -1;
    for (int tap = 0; tap < 4; ++tap) {
        if (places[tap].x != border_tap) continue;
        if (taps.x.index[tap & 1] == border_tap && taps.y.index[tap >> 1] == border_tap) {
            corner = tap;
            continue;
        }
        places[tap] = across_seam(
            {taps.x.unwrapped + (tap & 1), taps.y.unwrapped + (tap >> 1), at.layer, level}, side);
    }
    if (corner < 0) return slice;
    // Only three texels meet at a corner, and they share the fourth's weight.
    const int third = (taps.weight[corner] + 1) / 3;
    taps.weight[corner ^ 1] += third;
    taps.weight[corner ^ 2] += third;
    taps.weight[corner ^ 3] += std::exchange(taps.weight[corner], 0) - 2 * third;
    places[corner] = places[corner ^ 3];
    shares_corner = true;
    return slice;
}

}  // namespace texscope
