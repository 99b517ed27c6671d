#include "core/sampler/texture_array.h"

#include <algorithm>
#include <cmath>

#include "core/image/image.h"
#include "core/sampler/texture_unit.h"

namespace texscope {
namespace {

int share_of(int weight, int fraction) { return (weight * fraction + 128) >> 8; }

/// Splits a slice's weight along x, and each part along y. For 256 this equals weigh_taps. Of
/// the orders tried, only this one gives a GPU's blends of two mipmap levels.
Footprint split_weight(int weight, const AxisTaps& across, const AxisTaps& down) {
    const int right = share_of(weight, across.fraction);
    const int left = weight - right;
    const int upper_left = share_of(left, 256 - down.fraction);
    const int lower_right = share_of(right, down.fraction);
    return {across, down, {upper_left, right - lower_right, left - upper_left, lower_right}};
}

/// The texel of the next face that a seamless cubemap takes for one beyond an edge.
TexelPlace across_seam(const TexelPlace& place, int side) {
    const auto centre = [side](int index) {
        return (static_cast<float>(index) + 0.5F) / static_cast<float>(side);
    };
    Coordinates at = cube_direction(place.z % 6, centre(place.x), centre(place.y));
    const int face = project_on_cube(at.x, at.y, at.z);
    const auto index = [side](float coordinate) {
        return std::clamp(static_cast<int>(coordinate * static_cast<float>(side)), 0, side - 1);
    };
    return {index(at.x), index(at.y), place.z / 6 * 6 + face, place.level};
}

void add_slice(FetchTaps& found, const Footprint& taps, int z, int level) {
    SliceTaps& slice = found.slices[found.count++];
    slice.taps = taps;
    for (int tap = 0; tap < 4; ++tap) {
        const int y = taps.y.index[tap >> 1];
        slice.place[tap] = {y == border_tap || z == border_tap ? border_tap : taps.x.index[tap & 1],
                            y, z, level};
    }
}

void add_face(FetchTaps& found, int side, Sampler sampler, Coordinates at, int level, int weight) {
    const int face = 6 * at.layer + project_on_cube(at.x, at.y, at.z);
    const bool is_seamless = sampler.seamless_cubemap && sampler.filter == Filter::linear;
    // The border mode keeps the fraction at an edge.
    const Address mode = is_seamless ? Address::border : Address::clamp;
    sampler.normalized = true;
    const Footprint taps = split_weight(weight, axis_taps(sampler, mode, side, at.x),
                                        axis_taps(sampler, mode, side, at.y));
    add_slice(found, taps, face, level);
    for (int tap = 0; TexelPlace & place : found.slices[found.count - 1].place) {
        if (place.x == border_tap)
            place = across_seam(
                {taps.x.unwrapped + (tap & 1), taps.y.unwrapped + (tap >> 1), face, level}, side);
        ++tap;
    }
}

void add_level(FetchTaps& found, const TexelArray& array, const Sampler& sampler,
               const Coordinates& at, int level, int weight) {
    const auto [width, height, depth] = array.size_at(level);
    if (is_cube(array.geometry)) return add_face(found, width, sampler, at, level, weight);
    const bool is_volume = array.geometry == Geometry::volume;
    const int longest = std::max({width, height, is_volume ? depth : 1});
    const AxisTaps across = axis_taps(sampler, sampler.address_x, width, at.x, longest);
    const AxisTaps down = coordinates_of(array.geometry) > 1
                              ? axis_taps(sampler, sampler.address_y, height, at.y, longest)
                              : AxisTaps{};
    if (!is_volume) return add_slice(found, split_weight(weight, across, down), at.layer, level);
    const AxisTaps deep = axis_taps(sampler, sampler.address_z, depth, at.z, longest);
    const int behind = share_of(weight, deep.fraction);
    add_slice(found, split_weight(weight - behind, across, down), deep.index[0], level);
    if (deep.fraction != 0)
        add_slice(found, split_weight(behind, across, down), deep.index[1], level);
}

/// Each slice is aligned on its own, and their sums are added before the one rounding.
u32 blend_real_slices(TexelLayout layout, const FetchTaps& taps, const TapBits (&bits)[4]) {
    const bool is_half = layout.channel_bytes != 4;
    constexpr int guard_bits = 20;
    Scaled sums[4];
    Scaled total{0, -1000};
    SpecialTaps special;
    for (int i = 0; i < taps.count; ++i) {
        if (layout.numeric == Numeric::floating) special.add(layout, taps.slices[i].taps, bits[i]);
        sums[i] = align_taps(layout, taps.slices[i].taps, bits[i]).sum;
        total.exponent = std::max(total.exponent, sums[i].exponent - guard_bits);
    }
    if (layout.numeric == Numeric::floating && special.decide()) return special.result(is_half);
    for (int i = 0; i < taps.count; ++i) {
        const int gap = sums[i].exponent - total.exponent;
        total.count += gap >= 0 ? sums[i].count * (i64{1} << gap)
                                : sums[i].count / (i64{1} << std::min(-gap, 62));
    }
    return bits_as<u32>(round_sum(total, is_half));
}

Words stored_at(const TexelArray& array, const Sampler& sampler, const TexelPlace& place) {
    return place.x == border_tap ? border_texel(array.layout, sampler)
                                 : load_texel(array.layout, array.texel(place));
}

}  // namespace

std::array<int, 3> TexelArray::size_at(int level) const {
    return {std::max(width >> level, 1), std::max(height >> level, 1),
            geometry == Geometry::volume ? std::max(depth >> level, 1) : depth};
}

u8* TexelArray::texel(const TexelPlace& place) const {
    if (pitch != 0) return texels + i64{place.y} * pitch + i64{place.x} * layout.bytes();
    i64 index = 0;
    for (int level = 0; level < place.level; ++level) {
        const std::array<int, 3> size = size_at(level);
        index += i64{size[0]} * size[1] * size[2];
    }
    const std::array<int, 3> size = size_at(place.level);
    return texels +
           (index + (i64{place.z} * size[1] + place.y) * size[0] + place.x) * layout.bytes();
}

TexelArray texel_array(const Shape& shape, u8* texels) {
    return {texels,         shape.size.width, shape.size.height, shape.format->layout,
            shape.geometry, shape.depth,      shape.levels};
}

int level_in_256ths(const Sampler& sampler, int levels, float level) {
    const float biased = (std::isnan(level) ? 0 : level) + sampler.level_bias;
    const float clamped = std::fmin(std::fmax(biased, sampler.least_level), sampler.most_level);
    const auto fixed =
        static_cast<int>(256 * std::fmin(std::fmax(clamped, 0.0F), static_cast<float>(levels - 1)));
    return sampler.mipmap_filter == Filter::linear ? fixed : (fixed + 128) & ~255;
}

float level_of_gradients(const TexelArray& array, const Sampler& sampler, Coordinates at,
                         const std::array<float, 3>& along_x, const std::array<float, 3>& along_y) {
    const std::array<int, 3> size = array.size_at(0);
    // A face spans two units of a direction whose longest part is 1.
    const float cube_scale = 0.5F * static_cast<float>(size[0]) /
                             std::max({std::abs(at.x), std::abs(at.y), std::abs(at.z)});
    const auto squared_length = [&](const std::array<float, 3>& gradient) {
        float sum = 0;
        for (int axis = 0; axis < coordinates_of(array.geometry); ++axis) {
            const float scale = sampler.normalized ? static_cast<float>(size[axis]) : 1;
            const float texels = gradient[axis] * (is_cube(array.geometry) ? cube_scale : scale);
            sum += texels * texels;
        }
        return sum;
    };
    return std::log2(std::fmax(squared_length(along_x), squared_length(along_y))) / 2;
}

FetchTaps locate_fetch(const TexelArray& array, const Sampler& sampler, Coordinates at) {
    FetchTaps found;
    if (array.geometry == Geometry::linear_memory) {
        if (at.layer < 0 || at.layer >= i64{array.width} * array.height) return found;
        const int x = at.layer % array.width;
        const int y = at.layer / array.width;
        add_slice(found, split_weight(256, {x, {x, x}, 0}, {y, {y, y}, 0}), 0, 0);
        return found;
    }
    found.taps_in_slice = sampler.filter == Filter::linear ? 4 : 1;
    const int layers =
        is_layered(array.geometry) ? array.depth / (is_cube(array.geometry) ? 6 : 1) : 1;
    at.layer = static_cast<int>(std::min<u32>(at.layer, layers - 1));
    const int level = array.levels > 1 ? level_in_256ths(sampler, array.levels, at.level) : 0;
    add_level(found, array, sampler, at, level >> 8, 256 - (level & 255));
    if ((level & 255) != 0) add_level(found, array, sampler, at, (level >> 8) + 1, level & 255);
    return found;
}

Words blend_fetch(TexelLayout layout, const Sampler& sampler, const FetchTaps& taps,
                  const FetchBits& stored) {
    if (taps.count == 0) return {};
    if (!fetches_floats(layout, sampler.read_mode) || (taps.count == 1 && taps.taps_in_slice == 1))
        return point_result(layout, sampler.read_mode, stored[0][0]);
    Words result{};
    for (int c = 0; c < layout.channels; ++c) {
        TapBits bits[4];
        for (int i = 0; i < 4 * taps.count; ++i) bits[i / 4][i % 4] = stored[i / 4][i % 4].word[c];
        if (layout.numeric == Numeric::floating || decodes_srgb(layout, ReadMode::normalized, c)) {
            result.word[c] = blend_real_slices(layout, taps, bits);
            continue;
        }
        i32 sum = 0;
        for (int i = 0; i < taps.count; ++i)
            sum += weighted_sum(layout, taps.slices[i].taps, bits[i]);
        result.word[c] = bits_as<u32>(normalized_sum(layout, sum));
    }
    return result;
}

Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at) {
    const FetchTaps taps = locate_fetch(array, sampler, at);
    FetchBits stored;
    for (int i = 0; i < taps.count; ++i) {
        for (int tap = 0; tap < 4; ++tap)
            stored[i][tap] = tap < taps.taps_in_slice
                                 ? stored_at(array, sampler, taps.slices[i].place[tap])
                                 : Words{};
    }
    return blend_fetch(array.layout, sampler, taps, stored);
}

Words gather(const TexelArray& array, Sampler sampler, Coordinates at, int channel) {
    Words result{};
    sampler.filter = Filter::linear;
    sampler.most_level = 0;
    const FetchTaps taps = locate_fetch(array, sampler, at);
    if (taps.count == 0 || channel < 0 || channel >= array.layout.channels) return result;
    for (int i = 0; const int tap : gather_order) {
        const u32 bits = stored_at(array, sampler, taps.slices[0].place[tap]).word[channel];
        result.word[i++] = gathered_channel(array.layout, sampler.read_mode, bits, channel);
    }
    return result;
}

std::string_view unmeasured_part(Geometry geometry, int levels, const Sampler& sampler) {
    if (levels > 1 && sampler.anisotropy > 1) return "anisotropic filtering";
    if (is_cube(geometry)) return "where a direction meets a cubemap";
    if (levels > 1) return "the rounding of a level of detail";
    if (sampler.filter == Filter::point) return {};
    if (geometry == Geometry::volume) return "linear filtering in 3D";
    return coordinates_of(geometry) == 1 && geometry != Geometry::linear_memory
               ? "linear filtering in 1D"
               : "";
}

}  // namespace texscope
