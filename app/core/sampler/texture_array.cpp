#include "core/sampler/texture_array.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/image/image.h"
#include "core/sampler/reciprocal.h"
#include "core/sampler/texture_level.h"
#include "core/sampler/texture_unit.h"

namespace texscope {
namespace {

/// The texel of the next face that a seamless cubemap takes for one beyond an edge.
TexelPlace across_seam(const TexelPlace& place, int side) {
    const auto centre = [side](int index) {
        return (static_cast<float>(index) + 0.5F) / static_cast<float>(side);
    };
    Coordinates at = cube_direction(place.z % 6, centre(place.x), centre(place.y));
    const int face = project_on_cube(at.x, at.y, at.z, 1 / longest_part(at.x, at.y, at.z));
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

void add_seamless_face(FetchTaps& found, int side, const Sampler& sampler, const Coordinates& at,
                       int level, int weight) {
    // The border mode keeps the fraction at an edge.
    add_slice(found,
              split_weight(weight, axis_taps(sampler, Address::border, side, at.x),
                           axis_taps(sampler, Address::border, side, at.y)),
              at.layer, level);
    auto& [taps, places] = found.slices[found.count - 1];
    int corner = -1;
    for (int tap = 0; tap < 4; ++tap) {
        if (places[tap].x != border_tap) continue;
        places[tap] = across_seam(
            {taps.x.unwrapped + (tap & 1), taps.y.unwrapped + (tap >> 1), at.layer, level}, side);
        if (taps.x.index[tap & 1] == border_tap && taps.y.index[tap >> 1] == border_tap)
            corner = tap;
    }
    if (corner < 0) return;
    // Only three texels meet at a corner, and they share the fourth's weight.
    const int third = (taps.weight[corner] + 1) / 3;
    taps.weight[corner ^ 1] += third;
    taps.weight[corner ^ 2] += third;
    taps.weight[corner ^ 3] += std::exchange(taps.weight[corner], 0) - 2 * third;
    places[corner] = places[corner ^ 3];
}

/// For a cubemap, `at` is on a face, and its layer counts faces.
void add_level(FetchTaps& found, const TexelArray& array, const Sampler& sampler,
               const Coordinates& at, int level, int weight) {
    const auto [width, height, depth] = array.size_at(level);
    if (is_cube(array.geometry) && sampler.seamless_cubemap && sampler.filter == Filter::linear)
        return add_seamless_face(found, width, sampler, at, level, weight);
    const bool is_volume = array.geometry == Geometry::volume;
    const int longest = std::max({width, height, is_volume ? depth : 1});
    const AxisTaps across = axis_taps(sampler, sampler.address_x, width, at.x, longest);
    // A line is a picture of one row, read at y = 0. So a border on y takes half of a linear fetch.
    const AxisTaps down = axis_taps(sampler, sampler.address_y, height,
                                    coordinates_of(array.geometry) > 1 ? at.y : 0, longest);
    if (!is_volume) return add_slice(found, split_weight(weight, across, down), at.layer, level);
    const AxisTaps deep = axis_taps(sampler, sampler.address_z, depth, at.z, longest);
    const int behind = weight - share_of(weight, 256 - deep.fraction);
    add_slice(found, split_weight(weight - behind, across, down), deep.index[0], level);
    if (deep.fraction != 0)
        add_slice(found, split_weight(behind, across, down), deep.index[1], level);
}

/// The running sum's exponent moves in steps of four, and the bits below it are floored.
Scaled accumulate(const Scaled& total, const Scaled& added, TexelLayout layout) {
    // At which a slice's sum stands when its largest tap has the lowest exponent field.
    const int lowest = layout.channel_bytes == 4 ? -162 : -37;
    const int exponent = std::max(total.exponent, ((added.exponent - lowest) & ~3) + lowest);
    const auto aligned = [exponent](const Scaled& part) {
        const int gap = part.exponent - exponent;
        return gap >= 0 ? part.count * (i64{1} << gap) : part.count >> std::min(-gap, 63);
    };
    return {aligned(total) + aligned(added), exponent};
}

/// Each slice is aligned on its own, and their sums are added before the one rounding.
u32 blend_real_slices(TexelLayout layout, const FetchTaps& taps, const TapBits (&bits)[4]) {
    const bool is_half = layout.channel_bytes != 4;
    Scaled total{0, -1000};
    SpecialTaps special;
    for (int i = 0; i < taps.count; ++i) {
        if (layout.numeric == Numeric::floating) special.add(layout, taps.slices[i].taps, bits[i]);
        total = accumulate(total, align_taps(layout, taps.slices[i].taps, bits[i]).sum, layout);
    }
    if (layout.numeric == Numeric::floating && special.decide()) return special.result(is_half);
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

Sampler with_coordinates_normalized(Sampler sampler) {
    for (Address* mode : {&sampler.address_x, &sampler.address_y, &sampler.address_z})
        *mode = effective_address(*mode, sampler.normalized);
    sampler.normalized = true;
    return sampler;
}

Sampler effective_sampler(const TexelArray& array, Sampler sampler) {
    if (array.levels == 1) sampler.mipmap_filter = Filter::point;
    sampler.normalized = sampler.normalized || is_cube(array.geometry);
    if (array.levels > 1) sampler = with_coordinates_normalized(sampler);
    if (is_cube(array.geometry) && sampler.seamless_cubemap)
        sampler.address_x = sampler.address_y = Address::clamp;
    if (array.geometry == Geometry::lines) sampler.address_y = Address::clamp;
    return sampler;
}

int project_on_cube(Coordinates& at) {
    return project_on_cube(at.x, at.y, at.z,
                           approximate_reciprocal(longest_part(at.x, at.y, at.z)));
}

FetchTaps locate_fetch(const TexelArray& array, const Sampler& given, Coordinates at) {
    const Sampler sampler = effective_sampler(array, given);
    FetchTaps found;
    if (array.geometry == Geometry::linear_memory) {
        if (at.layer < 0 || at.layer >= i64{array.width} * array.height) return found;
        const int x = at.layer % array.width;
        const int y = at.layer / array.width;
        add_slice(found, split_weight(256, {x, {x, x}, 0}, {y, {y, y}, 0}), 0, 0);
        return found;
    }
    found.taps_in_slice = sampler.filter == Filter::linear ? 4 : 1;
    found.is_filtered = sampler.filter == Filter::linear ||
                        sampler.mipmap_filter == Filter::linear ||
                        (sampler.anisotropy > 1 && array.geometry != Geometry::volume);
    const int layers =
        is_layered(array.geometry) ? array.depth / (is_cube(array.geometry) ? 6 : 1) : 1;
    at.layer = static_cast<int>(std::min<u32>(at.layer, layers - 1));
    if (is_cube(array.geometry)) at.layer = 6 * at.layer + project_on_cube(at);
    const int level = array.levels > 1 ? level_in_256ths(sampler, array.levels, at.level) : 0;
    add_level(found, array, sampler, at, level >> 8, 256 - (level & 255));
    if ((level & 255) != 0) add_level(found, array, sampler, at, (level >> 8) + 1, level & 255);
    return found;
}

Words blend_fetch(TexelLayout layout, const Sampler& sampler, const FetchTaps& taps,
                  const FetchBits& stored) {
    if (taps.count == 0) return {};
    if (!fetches_floats(layout, sampler.read_mode) || (taps.count == 1 && !taps.is_filtered))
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

Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at,
            const Gradients& gradients) {
    const GradientFootprint area =
        footprint_of_gradients(array, effective_sampler(array, sampler), at, gradients);
    at.level = area.level;
    if (area.stretch <= 1 || !fetches_floats(array.layout, sampler.read_mode))
        return fetch(array, sampler, at);
    // Pairs of samples outwards from the middle; the last pair takes what weight is left.
    float sums[4] = {};
    for (int pair = 0; static_cast<float>(2 * pair) < area.stretch; ++pair) {
        const auto inner = static_cast<float>(pair);
        const float weight = std::min(area.stretch / 2 - inner, 1.0F) / area.stretch;
        const float offset =
            (area.stretch < 2 ? 1 - 1 / area.stretch : inner + 0.5F) / area.stretch;
        for (const float side : {-offset, offset}) {
            const Words sample = fetch(
                array, sampler,
                {at.x + side * area.along_x, at.y + side * area.along_y, at.z, at.layer, at.level});
            for (int c = 0; c < 4; ++c) sums[c] += weight * bits_as<float>(sample.word[c]);
        }
    }
    return bits_as<Words>(std::to_array(sums));
}

Words gather(const TexelArray& array, Sampler sampler, Coordinates at, int channel) {
    Words result{};
    sampler.filter = Filter::linear;
    sampler.least_level = sampler.most_level = 0;
    const FetchTaps taps = locate_fetch(array, sampler, at);
    if (taps.count == 0 || channel < 0 || channel >= array.layout.channels) return result;
    for (int i = 0; const int tap : gather_order) {
        const u32 bits = stored_at(array, sampler, taps.slices[0].place[tap]).word[channel];
        result.word[i++] = gathered_channel(array.layout, sampler.read_mode, bits, channel);
    }
    return result;
}

}  // namespace texscope
