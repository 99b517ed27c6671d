// The first half of the texture unit: which texels a fetch touches, and with what weights.
// Shared with kernels: see portable.h.
#pragma once

#include "core/sampler.h"

namespace texscope {

/// The index of a tap that reads the border colour.
constexpr int border_tap = -1;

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

TEXSCOPE_SHARED i64 floor_to_integer(double value) {
    const i64 truncated = static_cast<i64>(value);
    return truncated - (static_cast<double>(truncated) > value ? 1 : 0);
}

TEXSCOPE_SHARED AxisTaps axis_taps(const Sampler& sampler, Address requested, int size, float at) {
    const Address mode = effective_address(requested, sampler.normalized);
    double x = at > -1e4F * 1e2F ? (at < 1e6F ? at : 1e6F) : -1e6F;
    if (sampler.normalized) x = static_cast<double>(floor_to_integer(x * 0x1p21)) * 0x1p-21 * size;
    AxisTaps taps{};
    if (sampler.filter == Filter::point) {
        taps.unwrapped = static_cast<int>(floor_to_integer(x));
    } else {
        if (mode == Address::clamp) x = x < 0.5 ? 0.5 : (x > size - 0.5 ? size - 0.5 : x);
        const i64 fixed = floor_to_integer((x - 0.5) * 256 + 0.5);
        taps.unwrapped = static_cast<int>(fixed >> 8);
        taps.fraction = static_cast<int>(fixed & 255);
    }
    taps.index[0] = apply_address(mode, taps.unwrapped, size);
    taps.index[1] = apply_address(mode, taps.unwrapped + 1, size);
    return taps;
}

TEXSCOPE_SHARED Footprint footprint(const Sampler& sampler, int width, int height, float x,
                                    float y) {
    const AxisTaps across = axis_taps(sampler, sampler.address_x, width, x);
    const AxisTaps down = axis_taps(sampler, sampler.address_y, height, y);
    const int a = across.fraction;
    const int b = down.fraction;
    const int both = (a * b + 128) >> 8;
    return {across, down, {256 - a - b + both, a - both, b - both, both}};
}

/// The four texels of tex2Dgather. The weights mean nothing.
TEXSCOPE_SHARED Footprint gather_footprint(Sampler sampler, int width, int height, float x, float y) {
    sampler.filter = Filter::linear;
    return footprint(sampler, width, height, x, y);
}

}  // namespace texscope
