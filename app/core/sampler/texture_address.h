// The first half of the texture unit: which texels a fetch touches, and with what weights.
// Shared with kernels: see portable.h.
#pragma once

#include "core/image/array_kind.h"
#include "core/sampler/sampler.h"

namespace texscope {

/// The index of a tap that reads the border colour.
constexpr int border_tap = -1;

/// AxisTaps::unwrapped saturates at plus and minus this.
constexpr int farthest_tap = 1 << 30;

struct AxisTaps {
    int unwrapped;  // the first tap before the address mode is applied
    int index[2];   // both taps after it: inside the texture, or border_tap
    int fraction;   // the second tap's share in 256ths; 0 for a point fetch
};

/// Tap t is the texel (x.index[t & 1], y.index[t >> 1]). The weights add up to 256.
struct Footprint {
    AxisTaps x, y;
    int weight[4];
};

/// Wrap and mirror need normalized coordinates; without them the hardware clamps.
TEXSCOPE_SHARED Address effective_address(Address mode, bool normalized) {
    return normalized || mode == Address::border ? mode : Address::clamp;
}

TEXSCOPE_SHARED int apply_address(Address mode, int index, int size) {
    if (index >= 0 && index < size) return index;
    if (mode == Address::border) return border_tap;
    if (mode == Address::clamp) return index < 0 ? 0 : size - 1;
    const int period = mode == Address::wrap ? size : 2 * size;
    const int folded = (index % period + period) % period;
    return folded < size ? folded : period - 1 - folded;
}

/// How many fractional bits a normalized coordinate keeps in all but very large textures.
constexpr int usual_coordinate_bits = 21;

/// How many it keeps along `axis`, in a level of this size. A long side adds bits to x and y alike.
TEXSCOPE_SHARED int coordinate_bits(Geometry geometry, bool has_levels, int axis, int width,
                                    int height, int depth) {
    const int deep = geometry == Geometry::volume && depth > 2300 ? 22 : usual_coordinate_bits;
    const int longer_side = width > height ? width : height;
    if (axis == 2 || longer_side <= 8192) return deep;
    const bool is_plain = !has_levels && !is_layered(geometry) && !is_cube(geometry);
    return longer_side <= (is_plain ? 65536 : 16384) ? 22 : 23;
}

/// floor(coordinate * 2^bits). NaN and denormals count as 0. From 2^24 on every float is an even
/// number outside any texture, so all of them, and infinity, act as 2^24 does.
TEXSCOPE_SHARED i64 fixed_coordinate(float coordinate, int bits) {
    const u32 magnitude = bits_as<u32>(coordinate) & 0x7fffffffU;
    if (magnitude - 0x00800000U >= 0x4b800000U - 0x00800000U) {
        if (magnitude < 0x00800000U || magnitude > 0x7f800000U) return 0;
        coordinate = coordinate < 0 ? -0x1p24F : 0x1p24F;
    }
    const float scaled = coordinate * bits_as<float>(static_cast<u32>(127 + bits) << 23);
    const i64 truncated = static_cast<i64>(scaled);
    return truncated - (static_cast<float>(truncated) > scaled ? 1 : 0);
}

/// So many whole repeats of the texture, and then a position in 512ths of a texel: one bit more
/// than a fraction has, to round it. This split lets wrap and mirror avoid a division.
struct AxisPlace {
    i64 repeat;
    i64 position;
};

/// `bits` is what coordinate_bits returns.
TEXSCOPE_SHARED AxisPlace place_on_axis(bool normalized, int size, int bits, float at) {
    if (!normalized) return {0, fixed_coordinate(at, 9)};
    const i64 fixed = fixed_coordinate(at, bits);
    return {fixed >> bits, ((fixed & ((1 << bits) - 1)) * size) >> (bits - 9)};
}

/// The taps along one axis; `between` asks for the two texel centres around the place.
TEXSCOPE_SHARED AxisTaps locate_taps(Address mode, bool between, int size, AxisPlace place) {
    const i64 repeat = place.repeat;
    i64 position = place.position;
    if (between) position += 1 - 256;
    const int first = static_cast<int>(position >> 9);
    const int fraction = between ? static_cast<int>(position >> 1 & 255) : 0;
    if (repeat == 0 && first >= 0 && first < size - 1) return {first, {first, first + 1}, fraction};

    const i64 far = repeat * size + first;
    const i64 limited = far < farthest_tap ? far : farthest_tap;
    AxisTaps taps{static_cast<int>(far > -farthest_tap ? limited : -farthest_tap), {}, fraction};
    for (int i = 0; i < 2; ++i) {
        const int local = first + i;  // -1 to size, if the coordinate is normalized
        if (mode == Address::wrap) {
            taps.index[i] = local < 0 ? size - 1 : (local < size ? local : 0);
        } else if (mode == Address::mirror) {
            const int inside = apply_address(Address::clamp, local, size);
            taps.index[i] = (repeat & 1) != 0 ? size - 1 - inside : inside;
        } else if (mode == Address::border) {
            taps.index[i] = apply_address(Address::border, taps.unwrapped + i, size);
        } else {
            taps.index[i] = apply_address(Address::clamp, taps.unwrapped + i, size);
        }
    }
    return taps;
}

/// `offset` moves the place by so many 128ths of a texel.
TEXSCOPE_SHARED AxisTaps axis_taps(const Sampler& sampler, Address requested, int size, float at,
                                   int bits = usual_coordinate_bits, int offset = 0) {
    const Address mode = effective_address(requested, sampler.normalized);
    AxisPlace place = place_on_axis(sampler.normalized, size, bits, at);
    if (offset != 0) {
        place.position += i64{4} * offset;
        const i64 period = i64{512} * size;
        const i64 inside = (place.position % period + period) % period;
        place = {place.repeat + (place.position - inside) / period, inside};
    }
    AxisTaps taps = locate_taps(mode, sampler.filter == Filter::linear, size, place);
    // Blending the edge texel with itself gives that texel, so report one tap, which is clearer.
    if (mode == Address::clamp && taps.index[0] == taps.index[1]) taps.fraction = 0;
    return taps;
}

TEXSCOPE_SHARED int share_of(int weight, int fraction) { return (weight * fraction + 128) >> 8; }

/// Splits a weight along x, and each part along y.
TEXSCOPE_SHARED Footprint split_weight(int weight, const AxisTaps& across, const AxisTaps& down) {
    const int right = share_of(weight, across.fraction);
    const int left = weight - right;
    const int upper_left = share_of(left, 256 - down.fraction);
    const int lower_right = share_of(right, down.fraction);
    return {across, down, {upper_left, right - lower_right, left - upper_left, lower_right}};
}

TEXSCOPE_SHARED Footprint footprint(const Sampler& sampler, int width, int height, float x,
                                    float y) {
    const int bits = coordinate_bits(Geometry::plane, false, 0, width, height, 1);
    return split_weight(256, axis_taps(sampler, sampler.address_x, width, x, bits),
                        axis_taps(sampler, sampler.address_y, height, y, bits));
}

/// The four texels of tex2Dgather: those of a linear fetch, whatever the filter. The weights mean
/// nothing.
TEXSCOPE_SHARED Footprint gather_footprint(Sampler sampler, int width, int height, float x,
                                           float y) {
    sampler.filter = Filter::linear;
    return footprint(sampler, width, height, x, y);
}

}  // namespace texscope
