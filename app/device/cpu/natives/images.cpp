// As on a GPU, a handle that is no object's reads as zeros, and writes nothing.
#include "device/cpu/natives/launch.h"
#include "device/cpu/natives/natives.h"
#include "device/cpu/sandbox/faults.h"
#include "device/cpu/texture/lane_loops.h"

namespace texscope::cpu {
namespace {

const TextureObject& object_with(const Context& context, u32 handle) {
    return context.launch->objects[handle < most_objects ? handle : 0];
}

/// Runs `access(object, lanes, data)` for each object that the lanes name.
template <class Access>
TEXSCOPE_SHARED void for_each_object(Context& context, u32 lanes, const ImageOptions& options,
                                     bool reads, const Access& access) {
    const u32* const handles = context.rows[0].lane;
    Row* const data = &context.rows[data_row];
    if (const TextureObject& object = object_with(context, handles[0]);
        options.has(ImageOptions::one_handle) && object.texels != nullptr)
        return access(object, lanes, data);
    while (lanes != 0) {
        const u32 handle = handles[std::countr_zero(lanes)];
        u32 alike = 0;
        for_each_lane(lanes, [&](int lane) { alike |= u32{handles[lane] == handle} << lane; });
        lanes &= ~alike;
        Row results[4] = {};
        if (const TextureObject& object = object_with(context, handle); object.texels != nullptr)
            access(object, alike, reads ? results : data);
        for (int word = 0; reads && word < 4; ++word)
            for_each_lane(alike,
                          [&](int lane) { data[word].lane[lane] = results[word].lane[lane]; });
    }
}

/// For a lane whose access is not plainly inside. Returns whether it is made.
bool place_at_edge(const TextureObject& surface, int x, int y, int z, const ImageOptions& options,
                   u32& offset) {
    const int row_bytes = surface.width * surface.layout.bytes();
    SurfaceOutcome outcome =
        place_surface_access(x, y, options.amount, row_bytes, surface.height, options.boundary);
    if (outcome == SurfaceOutcome::inside)
        outcome = place_surface_slice(z, surface.depth, options.boundary);
    if (outcome == SurfaceOutcome::misaligned) set_fault_result(cuda_result::misaligned_address);
    if (outcome == SurfaceOutcome::trapped || outcome == SurfaceOutcome::misaligned)
        end_with_fault("made a {}, at byte {} of row {}",
                       outcome == SurfaceOutcome::trapped ? "surface access outside the array"
                                                          : "misaligned surface access",
                       x, y);
    if (outcome == SurfaceOutcome::inside)
        offset = static_cast<u32>(z * surface.height + y) * row_bytes + x;
    return outcome == SurfaceOutcome::inside;
}

TEXSCOPE_VECTOR_CODE void access_surface(const TextureObject& surface, const Row& x, const Row& y,
                                         const Row& z, u32 lanes, ImageOptions options, bool reads,
                                         Row* data) {
    const u32 bytes = options.amount;
    const u32 row_bytes = surface.width * surface.layout.bytes();
    const u32 limit = row_bytes & (0 - bytes);
    const auto height = static_cast<u32>(surface.height);
    const auto depth = static_cast<u32>(surface.depth);
    alignas(64) u32 offsets[warp_size];
    u32 inside = 0;
    TEXSCOPE_EVERY_LANE(lane) {
        const u32 is_inside = (x.lane[lane] < limit ? 1U : 0U) & (y.lane[lane] < height ? 1U : 0U) &
                              (z.lane[lane] < depth ? 1U : 0U) &
                              ((x.lane[lane] & (bytes - 1)) == 0 ? 1U : 0U);
        offsets[lane] =
            ((z.lane[lane] * height + y.lane[lane]) * row_bytes + x.lane[lane]) & (0 - is_inside);
        inside |= is_inside << lane;
    }
    u32 dropped = 0;
    for_each_lane(lanes & ~inside, [&](int lane) {
        if (!place_at_edge(surface, static_cast<int>(x.lane[lane]), static_cast<int>(y.lane[lane]),
                           static_cast<int>(z.lane[lane]), options, offsets[lane]))
            dropped |= 1U << lane;
    });
    const auto texels = reinterpret_cast<u64>(surface.texels);
    if (!reads) return scatter_lanes(bytes, data, lanes & ~dropped, texels, offsets);
    gather_lanes(bytes, data, texels, offsets);
    for_each_lane(dropped, [&](int lane) {
        for (int word = 0; word < 4; ++word) data[word].lane[lane] = 0;
    });
}

constexpr Row zeros{};

const Row& coordinate_row(const Context& context, const ImageOptions& options, int axis) {
    return axis < coordinates_of(options.geometry) ? context.rows[1 + axis] : zeros;
}

void access_surfaces(Context& context, u32 lanes, const ImageOptions& options, bool reads) {
    for_each_object(
        context, lanes, options, reads, [&](const TextureObject& surface, u32 some, Row* data) {
            const bool suits = suits_surface(options.geometry, surface.geometry);
            if (surface.geometry == Geometry::linear_memory ||
                (!suits && !reaches_other_geometry(options.geometry, surface.geometry))) {
                if (reads) std::fill_n(data, 4, zeros);
                return;
            }
            const Row& slice = is_layered(options.geometry) ? context.rows[layer_row]
                                                            : coordinate_row(context, options, 2);
            access_surface(surface, context.rows[1], coordinate_row(context, options, 1),
                           suits ? slice : zeros, some, options, reads, data);
        });
}

Words fetch_for_lane(const Context& context, const TextureObject& texture,
                     const ImageOptions& options, int lane) {
    const bool takes_index = options.geometry == Geometry::linear_memory;
    if (takes_index != (texture.geometry == Geometry::linear_memory)) return {};
    const auto real = [lane](const Row& row) { return bits_as<float>(row.lane[lane]); };
    Coordinates at{real(context.rows[1]), real(coordinate_row(context, options, 1)),
                   real(coordinate_row(context, options, 2))};
    if (takes_index || is_layered(options.geometry))
        at.layer = static_cast<int>(context.rows[takes_index ? 1 : layer_row].lane[lane]);
    if (options.has(ImageOptions::gathers))
        return gather(texture, texture.sampler, at, options.amount);
    const Row* const level = &context.rows[level_row];
    at.level = options.has(ImageOptions::has_level) ? real(*level) : base_level;
    if (!options.has(ImageOptions::has_gradients)) return fetch(texture, texture.sampler, at);
    return fetch(texture, texture.sampler, at,
                 {{{real(level[0]), real(level[1]), real(level[2])},
                   {real(level[3]), real(level[4]), real(level[5])}}});
}

}  // namespace

void natives::fetch(Context& context, u32 lanes, u32 options) {
    const auto chosen = bits_as<ImageOptions>(options);
    for_each_object(
        context, lanes, chosen, true, [&](const TextureObject& texture, u32 some, Row* data) {
            const bool has_one_footprint =
                !chosen.has(ImageOptions::gathers) &&
                (texture.sampler.anisotropy <= 1 || (texture.sampler.filter == Filter::linear &&
                                                     !chosen.has(ImageOptions::has_gradients)));
            if (texture.is_packed_picture() && has_one_footprint &&
                chosen.geometry != Geometry::linear_memory)
                return fetch_for_warp(texture, context.rows[1], coordinate_row(context, chosen, 1),
                                      some, data);
            const bool is_volume = texture.geometry == Geometry::volume;
            if ((is_volume || texture.geometry == Geometry::planes) && texture.levels == 1 &&
                chosen.geometry == texture.geometry && has_one_footprint)
                return fetch_from_slices(texture, context.rows[1], context.rows[2],
                                         context.rows[is_volume ? 3 : layer_row], some, data);
            for_each_lane(some, [&](int lane) {
                const Words words = fetch_for_lane(context, texture, chosen, lane);
                for (int c = 0; c < 4; ++c) data[c].lane[lane] = words.word[c];
            });
        });
}

void natives::read_surface(Context& context, u32 lanes, u32 options) {
    access_surfaces(context, lanes, bits_as<ImageOptions>(options), true);
}

void natives::write_surface(Context& context, u32 lanes, u32 options) {
    access_surfaces(context, lanes, bits_as<ImageOptions>(options), false);
}

void natives::query_size(Context& context, u32 lanes, u32 options) {
    for_each_object(context, lanes, bits_as<ImageOptions>(options), true,
                    [&](const TextureObject& object, u32 some, Row* data) {
                        for_each_lane(some, [&](int lane) {
                            data[0].lane[lane] = object.width;
                            data[1].lane[lane] = object.height;
                            data[2].lane[lane] = object.depth;
                        });
                    });
}

}  // namespace texscope::cpu
