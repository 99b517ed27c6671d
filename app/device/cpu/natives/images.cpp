// As on a GPU, a handle that is no object's reads as zeros, and writes nothing.
#include "core/sampler/texture_unit.h"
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
        options.has_one_handle && object.texels != nullptr)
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
bool place_at_edge(const TextureObject& surface, int x, int y, const ImageOptions& options,
                   u32& offset) {
    const int row_bytes = surface.width * surface.layout.bytes();
    const SurfaceOutcome outcome =
        place_surface_access(x, y, options.amount, row_bytes, surface.height, options.boundary);
    if (outcome == SurfaceOutcome::trapped || outcome == SurfaceOutcome::misaligned)
        end_with_fault("made a {}, at byte {} of row {}",
                       outcome == SurfaceOutcome::trapped ? "surface access outside the array"
                                                          : "misaligned surface access",
                       x, y);
    if (outcome == SurfaceOutcome::inside) offset = static_cast<u32>(y) * row_bytes + x;
    return outcome == SurfaceOutcome::inside;
}

TEXSCOPE_VECTOR_CODE void access_surface(const TextureObject& surface, const Row& x, const Row& y,
                                         u32 lanes, ImageOptions options, bool reads, Row* data) {
    const u32 bytes = options.amount;
    const u32 row_bytes = surface.width * surface.layout.bytes();
    const u32 limit = row_bytes & (0 - bytes);
    const auto height = static_cast<u32>(surface.height);
    alignas(64) u32 offsets[warp_size];
    u32 inside = 0;
    TEXSCOPE_EVERY_LANE(lane) {
        const u32 is_inside = (x.lane[lane] < limit ? 1U : 0U) & (y.lane[lane] < height ? 1U : 0U) &
                              ((x.lane[lane] & (bytes - 1)) == 0 ? 1U : 0U);
        offsets[lane] = (y.lane[lane] * row_bytes + x.lane[lane]) & (0 - is_inside);
        inside |= is_inside << lane;
    }
    u32 dropped = 0;
    for_each_lane(lanes & ~inside, [&](int lane) {
        if (!place_at_edge(surface, static_cast<int>(x.lane[lane]), static_cast<int>(y.lane[lane]),
                           options, offsets[lane]))
            dropped |= 1U << lane;
    });
    const auto texels = reinterpret_cast<u64>(surface.texels);
    if (!reads) return scatter_lanes(bytes, data, lanes & ~dropped, texels, offsets);
    gather_lanes(bytes, data, texels, offsets);
    for_each_lane(dropped, [&](int lane) {
        for (int word = 0; word < 4; ++word) data[word].lane[lane] = 0;
    });
}

void access_surfaces(Context& context, u32 lanes, const ImageOptions& options, bool reads) {
    for_each_object(
        context, lanes, options, reads, [&](const TextureObject& surface, u32 some, Row* data) {
            access_surface(surface, context.rows[1], context.rows[2], some, options, reads, data);
        });
}

}  // namespace

void natives::fetch(Context& context, u32 lanes, u32 options) {
    const auto chosen = bits_as<ImageOptions>(options);
    for_each_object(
        context, lanes, chosen, true, [&](const TextureObject& texture, u32 some, Row* data) {
            if (!chosen.is_gather)
                return fetch_for_warp(texture, context.rows[1], context.rows[2], some, data);
            for_each_lane(some, [&](int lane) {
                const Words words = gather(texture.layout, texture.sampler,
                                           {texture.texels, texture.width, texture.height},
                                           context.operand<float>(1)[lane],
                                           context.operand<float>(2)[lane], chosen.amount);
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
                        });
                    });
}

}  // namespace texscope::cpu
