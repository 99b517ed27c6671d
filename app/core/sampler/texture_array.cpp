#include "core/sampler/texture_array.h"

#include <algorithm>
#include <cmath>

#include "core/image/image.h"
#include "core/sampler/cube_seams.h"
#include "core/sampler/gradients/anisotropy.h"
#include "core/sampler/reciprocal.h"
#include "core/sampler/texture_level.h"
#include "core/sampler/texture_sum.h"
#include "core/sampler/texture_unit.h"

namespace texscope {
namespace {

void add_slice(FetchTaps& found, const Footprint& taps, int z, int level) {
    found.slices[found.count++] = slice_of(taps, z, level);
}

/// For a cubemap, `at` is on a face, and its layer counts faces.
void add_sample(FetchTaps& found, const TexelArray& array, const Sampler& sampler,
                const Coordinates& at, const RowSample& sample) {
    const auto [level, offset, weight, halvings] = sample;
    const auto [width, height, depth] = array.size_at(level);
    if (is_cube(array.geometry) && sampler.seamless_cubemap && sampler.filter == Filter::linear) {
        found.slices[found.count++] = seamless_slice(array, sampler, at, sample);
        return;
    }
    const bool is_volume = array.geometry == Geometry::volume;
    const int bits = array.coordinate_bits_at(level, 0);
    const AxisTaps across = axis_taps(sampler, sampler.address_x, width, at.x, bits, offset[0]);
    // A line is a picture of one row, read at y = 0. So a border on y takes half of a linear fetch.
    const AxisTaps down = axis_taps(sampler, sampler.address_y, height,
                                    coordinates_of(array.geometry) > 1 ? at.y : 0, bits, offset[1]);
    if (!is_volume) return add_slice(found, split_weight(weight, across, down), at.layer, level);
    const AxisTaps deep =
        axis_taps(sampler, sampler.address_z, depth, at.z, array.coordinate_bits_at(level, 2));
    const int behind = weight - share_of(weight, 256 - deep.fraction);
    add_slice(found, split_weight(weight - behind, across, down), deep.index[0], level);
    if (deep.fraction != 0)
        add_slice(found, split_weight(behind, across, down), deep.index[1], level);
}

/// With a layer that exists, and for a cubemap as add_sample wants it.
Coordinates within_layers(const TexelArray& array, Coordinates at) {
    const int layers =
        is_layered(array.geometry) ? array.depth / (is_cube(array.geometry) ? 6 : 1) : 1;
    at.layer = static_cast<int>(std::min<u32>(at.layer, layers - 1));
    if (is_cube(array.geometry)) at.layer = 6 * at.layer + project_on_cube(at);
    return at;
}

Words stored_at(const TexelArray& array, const Sampler& sampler, const TexelPlace& place) {
    return place.x == border_tap ? border_texel(array.layout, sampler)
                                 : load_texel(array.layout, array.texel(place));
}

void load_taps(const TexelArray& array, const Sampler& sampler, const FetchTaps& taps,
               FetchBits& stored) {
    for (int i = 0; i < taps.count; ++i) {
        for (int tap = 0; tap < 4; ++tap)
            stored[i][tap] = tap < taps.taps_in_slice
                                 ? stored_at(array, sampler, taps.slices[i].place[tap])
                                 : Words{};
    }
}

}  // namespace

SliceTaps slice_of(const Footprint& taps, int z, int level) {
    SliceTaps slice{taps};
    for (int tap = 0; tap < 4; ++tap) {
        const int y = taps.y.index[tap >> 1];
        slice.place[tap] = {y == border_tap || z == border_tap ? border_tap : taps.x.index[tap & 1],
                            y, z, level};
    }
    return slice;
}

std::array<int, 3> TexelArray::size_at(int level) const {
    return {std::max(width >> level, 1), std::max(height >> level, 1),
            geometry == Geometry::volume ? std::max(depth >> level, 1) : depth};
}

int TexelArray::coordinate_bits_at(int level, int axis) const {
    const std::array<int, 3> size = size_at(level);
    return coordinate_bits(geometry, levels > 1, axis, size[0], size[1], size[2]);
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
    at = within_layers(array, at);
    const int level = array.levels > 1 ? level_in_256ths(sampler, array.levels, at.level) : 0;
    add_sample(found, array, sampler, at, {.level = level >> 8, .weight = 256 - (level & 255)});
    if ((level & 255) != 0)
        add_sample(found, array, sampler, at, {.level = (level >> 8) + 1, .weight = level & 255});
    return found;
}

std::vector<FetchTaps> locate_samples(const TexelArray& array, const Sampler& given, Coordinates at,
                                      const GradientFootprint& area) {
    const Sampler sampler = effective_sampler(array, given);
    at = within_layers(array, at);
    // A group is as many samples of one level as fit the unit's width.
    const int at_once = array.layout.bytes() <= 4 ? 4 : 2;
    std::vector<FetchTaps> groups;
    for (const RowSample& sample : samples_along(area, sampler, array.levels)) {
        if (groups.empty() || groups.back().count == at_once ||
            groups.back().slices[0].place[0].level != sample.level)
            groups.push_back({.taps_in_slice = sampler.filter == Filter::linear ? 4 : 1,
                              .halvings = sample.halvings});
        add_sample(groups.back(), array, sampler, at, sample);
    }
    return groups;
}

Words blend_fetch(TexelLayout layout, const Sampler& sampler, const FetchTaps& taps,
                  const FetchBits& stored) {
    if (taps.count == 0) return {};
    if (!fetches_floats(layout, sampler.read_mode) || (taps.count == 1 && !taps.is_filtered))
        return point_result(layout, sampler.read_mode, stored[0][0]);
    FootprintSum sum(layout, sampler.read_mode);
    // The two slices of a level go in together.
    for (int first = 0, count = 0; first < taps.count; first += count) {
        const SliceTaps* const slices = &taps.slices[first];
        const bool is_pair =
            first + 1 < taps.count && slices[0].place[0].level == slices[1].place[0].level;
        count = is_pair ? 2 : 1;
        sum.add(std::span(slices, count), &stored[first]);
    }
    return sum.result();
}

Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at) {
    const FetchTaps taps = locate_fetch(array, sampler, at);
    FetchBits stored;
    load_taps(array, sampler, taps, stored);
    return blend_fetch(array.layout, sampler, taps, stored);
}

Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at,
            const Gradients& gradients) {
    const GradientFootprint area =
        footprint_of_gradients(array, effective_sampler(array, sampler), at, gradients);
    at.level = static_cast<float>(area.level) / 256;
    if (area.stretch == 0) return fetch(array, sampler, at);
    FootprintSum sum(array.layout, sampler.read_mode);
    for (const FetchTaps& taps : locate_samples(array, sampler, at, area)) {
        FetchBits stored;
        load_taps(array, sampler, taps, stored);
        sum.add(std::span(taps.slices, taps.count), stored, taps.halvings);
    }
    return sum.result();
}

Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at,
            const FetchForm& form) {
    if (form.kind == FetchForm::Kind::gather) return gather(array, sampler, at, form.channel);
    return form.kind == FetchForm::Kind::plain ? fetch(array, sampler, at)
                                               : fetch(array, sampler, at, gradients_of(form));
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
