// The checks on a texture fetch.
#pragma once

#include "core/sampler/texture_address.h"
#include "instrument/runtime/objects.cuh"

namespace texscope::instrument {

/// A negative number that was converted as unsigned is at least this large.
constexpr float wrapped_coordinate = 2147483648.0F;

/// Whether the value is an integer, to within the texture unit's 8-bit fraction.
TEXSCOPE_INLINE bool is_whole(float value) { return fabsf(value - rintf(value)) < 1.0F / 512; }

/// From then on the site passes inline, so that a correct kernel does not stay slow.
TEXSCOPE_INLINE bool is_counted_out(u32 site, Check check) {
    return cached(hit_record(site, check).count) >= hits::count_limit;
}

/// Axes that are left out, or added, do no harm where they have one texel.
TEXSCOPE_INLINE bool suits_fetch(Geometry access, const ViewRecord& view) {
    if (access == view.geometry) return true;
    const auto is_flat = [](Geometry geometry) {
        return geometry == Geometry::line || geometry == Geometry::plane;
    };
    return is_flat(access) && is_flat(view.geometry) && view.size[1] == 1;
}

TEXSCOPE_INLINE bool suits_type(const SiteTraits& traits, const ViewRecord& view) {
    if (traits.type == 0) return true;
    const TexelLayout right = fetch_type_of(view.texel, view.sampler.read_mode);
    const TexelLayout used = unpack_type(traits.type);
    if (!traits.is_type_exact)
        return (used.numeric == Numeric::floating) == (right.numeric == Numeric::floating);
    // A gather returns one channel of four texels.
    return used.numeric == right.numeric && used.channel_bytes == right.channel_bytes &&
           (used.channels == right.channels || traits.kind == AccessKind::gather);
}

/// Tracks a read of each texel that the fetch gives any weight.
TEXSCOPE_RARE void track_taps(u32 site, const ViewRecord& view, bool gathers, u32 level, float3 at,
                              int layer) {
    const bool has_faces = is_cube(view.geometry);
    if (has_faces)
        layer = 6 * layer + project_on_cube(at.x, at.y, at.z, 1 / longest_part(at.x, at.y, at.z));
    const bool blends = gathers || view.sampler.filter == Filter::linear;
    const bool normalized = has_faces || view.sampler.normalized;
    const int axes = has_faces ? 2 : coordinates_of(view.geometry);
#pragma unroll 1
    for (int tap = 0; tap < (blends ? 1 << axes : 1); ++tap) {
        int3 texel{0, 0, layer};
        bool has_weight = true;
#pragma unroll 1
        for (int axis = 0; axis < axes && has_weight; ++axis) {
            const Address asked =
                axis == 0 ? view.sampler.address_x
                          : (axis == 1 ? view.sampler.address_y : view.sampler.address_z);
            const int size = side_at(view, axis, level);
            const int bits =
                coordinate_bits(view.geometry, view.levels > 1, axis, side_at(view, 0, level),
                                side_at(view, 1, level), side_at(view, 2, level));
            const AxisTaps taps =
                locate_taps(has_faces && blends && view.sampler.seamless_cubemap
                                ? Address::clamp
                                : effective_address(asked, normalized),
                            blends, size,
                            place_on_axis(normalized, size, bits,
                                          axis == 0 ? at.x : (axis == 1 ? at.y : at.z)));
            const bool is_second = (tap >> axis & 1) != 0;
            const int index = is_second ? taps.index[1] : taps.index[0];
            has_weight =
                index != border_tap &&
                (!is_second || (taps.index[0] != index && (gathers || taps.fraction != 0)));
            texel = {axis == 0 ? index : texel.x, axis == 1 ? index : texel.y,
                     axis == 2 ? index : texel.z};
        }
        if (has_weight)
            track_read(
                {site, view.storage + level, view.id,
                 offset_in(view, level, i64{texel.x} * view.texel.bytes(), texel.y, texel.z)},
                view.texel.bytes(), false);
    }
}

/// Collects evidence of coordinate mistakes. Returns whether the site's coordinates rule them out.
TEXSCOPE_INLINE bool study_coordinates(Target target, const SiteTraits& traits,
                                       const ViewRecord& view, float3 at, Words given) {
    const bool normalized = view.sampler.normalized;
    const bool blends = traits.kind == AccessKind::fetch && view.sampler.filter == Filter::linear &&
                        (view.levels == 1 || traits.level == LevelChoice::base);
    u64& record = instrument::at<SiteRecord>(state().sites)[target.site].seen;
    const u32 before = static_cast<u32>(cached(record));
    u32 seen = before;
    u32 axes = 0;
    bool is_far = false;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
        if (axis >= coordinates_of(traits.geometry)) break;
        const float coordinate = axis == 0 ? at.x : (axis == 1 ? at.y : at.z);
        const int size = view.size[axis];
        if (!(coordinate >= -1 && coordinate <= 2)) seen |= hits::seen_beyond_unit;
        if (!is_whole(2 * coordinate)) seen |= hits::seen_off_half_grid;
        is_far = is_far || (normalized && fabsf(coordinate) >= far_coordinate(size));
        if (size == 1) continue;  // it has no corners to miss
        axes |= 1U << axis;
        const float texels = normalized ? coordinate * size : coordinate;
        if (!blends || !is_whole(texels)) seen |= hits::seen_off_corner << axis;
        if (texels > 1 && is_whole(texels / 2)) seen |= hits::seen_even_corner << axis;
    }
    if (is_far && state().is_first_launch) seen |= hits::seen_far_at_start;
    if (seen != before && !state().is_trial) seen |= static_cast<u32>(atomicOr(&record, u64{seen}));

    const u32 on_corners = axes & ~seen;
    const bool misses_centres =
        on_corners != 0 && (on_corners == axes || (on_corners & traits.whole_axes) != 0);
    const bool stays_in_unit = !normalized && (seen & hits::seen_beyond_unit) == 0;
    if (misses_centres) report(Check::corner, target, given);
    if (is_far && (seen & hits::seen_far_at_start) != 0)
        report(Check::far_coordinate, target, given);
    if (stays_in_unit) report(Check::unit_coordinate, target, given);
    return (!misses_centres || is_counted_out(target.site, Check::corner)) &&
           (!stays_in_unit || is_counted_out(target.site, Check::unit_coordinate));
}

/// The texel that the coordinates are nearest to, for reports.
TEXSCOPE_INLINE i64 nearest_offset(const ViewRecord& view, float3 at, int layer) {
    const auto index = [&](float coordinate, int size) {
        const bool scales = view.sampler.normalized && fabsf(coordinate) < far_coordinate(size);
        return max(0, min(static_cast<int>(scales ? coordinate * size : coordinate), size - 1));
    };
    return offset_in(view, 0, i64{index(at.x, view.size[0])} * view.texel.bytes(),
                     index(at.y, view.size[1]),
                     view.geometry == Geometry::volume ? index(at.z, view.size[2]) : layer);
}

/// `index` is the layer, or the element of linear memory. `level` is the level of detail, or the
/// largest part of the gradients. Returns whether the fetch is to be made.
TEXSCOPE_BODY u32 texscope_check_fetch(u32 site, u64 handle, float x, float y, float z, int index,
                                       float level) {
    const SiteTraits traits = traits_of(site);
    const ViewRecord* const found = find_view(handle, false);
    if ((found == nullptr || found->life != Life::alive) &&
        !report_handle(site, handle, found, false))
        return 0;
    const ViewRecord& view = *found;
    const bool may_approve = view.life == Life::alive && handle >> 32 == 0;
    if (view.storage == none) {
        if (may_approve)
            approve(site, handle | u64{__float_as_uint(wrapped_coordinate)} << 32,
                    ~0U | u64{0x7f800000} << 32);
        return 1;
    }

    const bool is_linear = view.geometry == Geometry::linear_memory;
    const u32 indices = is_linear ? view.size[0] : view.size[2] / (is_cube(view.geometry) ? 6 : 1);
    const int layer =
        is_layered(view.geometry) ? max(0, min(index, static_cast<int>(indices) - 1)) : 0;
    const float3 at{x, y, z};
    Words given{{bits_as<u32>(x), bits_as<u32>(y), bits_as<u32>(z), static_cast<u32>(index)}};
    const Target target{site, view.storage, view.id,
                        is_linear ? offset_in(view, 0, i64{index} * view.texel.bytes(), 0, 0)
                                  : nearest_offset(view, at, layer)};

    bool is_plain = true;
    if (!suits_type(traits, view)) {
        report(Check::fetch_type, target, given);
        is_plain = is_counted_out(site, Check::fetch_type);
    }
    if (!suits_fetch(traits.geometry, view)) {
        report(Check::fetch_dimension, target, given);
        return 1;
    }
    if (static_cast<u32>(index) >= indices) {
        report(Check::fetch_outside, target, given);
        return 1;
    }

    float far = wrapped_coordinate;
    bool is_bad = false;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
        if (is_linear || axis >= coordinates_of(traits.geometry)) break;
        const bool scales = view.sampler.normalized && !is_cube(view.geometry);
        is_bad = is_bad ||
                 !(fabsf(axis == 0 ? x : (axis == 1 ? y : z)) * (scales ? view.size[axis] : 1) <
                   wrapped_coordinate);
        if (scales) far = fminf(far, far_coordinate(view.size[axis]));
    }
    if (is_bad) {
        report(Check::bad_coordinate, target, given);
        return 1;
    }
    if (!is_linear && !is_cube(view.geometry))
        is_plain = study_coordinates(target, traits, view, at, given) && is_plain;

    // With gradients, this is the least level that can be meant.
    const Sampler& sampler = view.sampler;
    const float side = view.size[1] > 1 ? min(view.size[0], view.size[1]) : view.size[0];
    const bool has_gradient = traits.level == LevelChoice::gradient;
    const float wanted = (has_gradient ? __log2f(level * side) : level) + sampler.level_bias;
    const float last = static_cast<float>(view.levels - 1);
    float level_limit = bits_as<float>(0x7f800000U);
    if (sampler.most_level < last && !is_counted_out(site, Check::level_unreached)) {
        const float beyond = sampler.most_level + 0.75F - sampler.level_bias;
        level_limit = has_gradient ? exp2f(beyond) / side : beyond;
        given.word[3] = bits_as<u32>(fminf(wanted, last));
        if (traits.level != LevelChoice::base && level >= level_limit)
            report(Check::level_unreached, target, given);
    }

#pragma unroll 1
    for (u32 i = 0; i < view.levels; ++i) {
        if (!tracks_reads(storage_at(view.storage + i))) continue;
        is_plain = false;
        const float used =
            fminf(fmaxf(wanted, sampler.least_level), fminf(sampler.most_level, last));
        const float distance = fabsf(used - static_cast<float>(i));
        const bool is_certain = !has_gradient || sampler.most_level == 0;
        if (is_linear) {
            track_read(target, view.texel.bytes(), false);
        } else if (view.levels == 1 ||
                   (is_certain &&
                    distance < (sampler.mipmap_filter == Filter::linear ? 0.99F : 0.49F))) {
            track_taps(site, view, traits.kind == AccessKind::gather, i, at, layer);
        }
    }
    if (is_plain && may_approve)
        approve(site, handle | u64{bits_as<u32>(far)} << 32,
                indices | u64{bits_as<u32>(level_limit)} << 32);
    return 1;
}

}  // namespace texscope::instrument
