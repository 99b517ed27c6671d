// Texture and surface objects, with their descriptors.
#include <cuda_runtime_api.h>

#include "core/sampler/sampler_rules.h"
#include "instrument/cuda/descriptors.h"
#include "trace/capture/symbol.h"
#include "trace/recorder/call.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

JsonObject sampler_json(const Sampler& sampler) {
    return JsonObject()
        .add("address",
             {name_of(sampler.address_x), name_of(sampler.address_y), name_of(sampler.address_z)})
        .add("filter", name_of(sampler.filter))
        .add("border", sampler.border)
        .add("anisotropy", sampler.anisotropy)
        .add("mipmap_filter", name_of(sampler.mipmap_filter))
        .add("level_bias", sampler.level_bias)
        .add("least_level", sampler.least_level)
        .add("most_level", sampler.most_level)
        .add("read_mode", name_of(sampler.read_mode))
        .add("normalized", sampler.normalized)
        .add("srgb", sampler.srgb)
        .add("exact_trilinear", sampler.exact_trilinear)
        .add("seamless_cubemap", sampler.seamless_cubemap);
}

/// The array or memory behind a texture or surface object, in a form common to both APIs.
struct Backing {
    CUarray array = nullptr;
    CUmipmappedArray mipmapped = nullptr;
    u64 address = 0;
    std::optional<TexelLayout> texel;
    u64 width = 0;
    u64 height = 0;
    u64 pitch = 0;
};

Backing linear(u64 address, std::optional<TexelLayout> texel, u64 bytes) {
    return {nullptr, nullptr, address, texel, texel ? bytes / texel->bytes() : 0, 0, 0};
}

Backing pitched(u64 address, std::optional<TexelLayout> texel, u64 width, u64 height, u64 pitch) {
    return {nullptr, nullptr, address, texel, width, height, pitch};
}

Backing backing_of(const CUDA_RESOURCE_DESC& from) {
    const auto& line = from.res.linear;
    const auto& rows = from.res.pitch2D;
    switch (from.resType) {
        case CU_RESOURCE_TYPE_ARRAY: return {from.res.array.hArray};
        case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: return {nullptr, from.res.mipmap.hMipmappedArray};
        case CU_RESOURCE_TYPE_LINEAR:
            return linear(line.devPtr, texel_of_array_format(line.format, line.numChannels),
                          line.sizeInBytes);
        default:
            return pitched(rows.devPtr, texel_of_array_format(rows.format, rows.numChannels),
                           rows.width, rows.height, rows.pitchInBytes);
    }
}

std::optional<TexelLayout> texel_of(const cudaChannelFormatDesc& from) {
    constexpr const char* codes[] = {"i", "u", "f"};
    if (from.f < cudaChannelFormatKindSigned || from.f > cudaChannelFormatKindFloat)
        return std::nullopt;
    const int channels = 1 + (from.y > 0 ? 1 : 0) + (from.z > 0 ? 1 : 0) + (from.w > 0 ? 1 : 0);
    return trace::parse_texel_code(fmt::format("{}{}x{}", codes[from.f], from.x, channels));
}

Backing backing_of(const cudaResourceDesc& from) {
    const auto& line = from.res.linear;
    const auto& rows = from.res.pitch2D;
    switch (from.resType) {
        case cudaResourceTypeArray: return {reinterpret_cast<CUarray>(from.res.array.array)};
        case cudaResourceTypeMipmappedArray:
            return {nullptr, reinterpret_cast<CUmipmappedArray>(from.res.mipmap.mipmap)};
        case cudaResourceTypeLinear:
            return linear(address_of(line.devPtr), texel_of(line.desc), line.sizeInBytes);
        default:
            return pitched(address_of(rows.devPtr), texel_of(rows.desc), rows.width, rows.height,
                           rows.pitchInBytes);
    }
}

/// Memory that no recorded call allocated is not read: nothing would tell when it is freed.
ArrayLevel target_of(Call& call, const Backing& backing) {
    Registry& registry = Registry::get();
    ArrayLevel target;
    if (backing.array != nullptr) target = registry.array_level(backing.array);
    if (backing.mipmapped != nullptr)
        target.array = registry.find(Kind::mipmapped_array, address_of(backing.mipmapped));
    if (backing.address != 0) target.array = registry.memory_holding(backing.address);
    if (target.array == nullptr && call.succeeded && backing.address != 0)
        write_note(
            "a texture object is on memory that no recorded call allocated, which is not read");
    return target;
}

JsonObject backing_json(const Backing& backing, const ArrayLevel& target) {
    JsonObject json;
    if (target.array != nullptr) json.add("target", target.array->id);
    if (target.level > 0) json.add("level", target.level);
    if (!backing.texel) return json;
    json.add("texel", trace::texel_code(*backing.texel))
        .add("size", {backing.width, backing.height, u64{0}});
    return json.add("pitch", backing.pitch)
        .add("offset", target.array != nullptr ? backing.address - target.array->handle : 0);
}

void refuse_object(Call& call, Kind kind, const Backing& backing, const ArrayLevel& place,
                   const JsonObject& more = {}) {
    call.refused = JsonObject()
                       .add("kind", kind == Kind::texture ? "texture" : "surface")
                       .merge(backing_json(backing, place))
                       .merge(more);
}

/// `handle` is null if it could not be made, and so is the result.
Resource* add_object(Call& call, Kind kind, const unsigned long long* handle,
                     const Backing& backing, const ArrayLevel& place, const JsonObject& more = {}) {
    if (handle == nullptr) return refuse_object(call, kind, backing, place, more), nullptr;
    const JsonObject json = backing_json(backing, place).merge(more);
    Resource& object = Registry::get().add(kind, *handle, call.context);
    call.announce(object, json);
    Resource* const target = place.array;
    if (target == nullptr) return &object;
    call.uses.push_back(target->id);
    Registry::get().bound.insert(target->id);
    target->kernels_write = target->kernels_write || kind == Kind::surface;
    if (!(target->kind == Kind::memory ? backing.texel : target->texel)) return &object;
    object.target = target->id;
    object.target_parent = target->parent;
    object.address = backing.address;
    object.view.level = place.level;
    // Only a texture on the mipmapped array itself sees all levels.
    object.levels_seen = backing.mipmapped != nullptr ? static_cast<u32>(target->levels.size()) : 1;
    if (backing.texel)
        object.view.memory = {*backing.texel, {backing.width, backing.height}, backing.pitch};
    return &object;
}

void add_texture(Call& call, const CUtexObject* handle, const CUDA_RESOURCE_DESC* resource,
                 const CUDA_TEXTURE_DESC* sampler, const CUDA_RESOURCE_VIEW_DESC* view) {
    if (resource == nullptr || sampler == nullptr) return;
    const Backing backing = backing_of(*resource);
    const ArrayLevel target = target_of(call, backing);
    Sampler used = call.sampler.value_or(sampler_of(
        *sampler, backing.texel || target.array == nullptr ? backing.texel : target.array->texel));
    // The descriptor of CUDA 11's runtime ends before this member.
    used.seamless_cubemap = (sampler->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0;
    // The runtime asks for integers only if the array's own are narrow, whatever a view's are.
    if (view != nullptr && view->format >= CU_RES_VIEW_FORMAT_UINT_1X8 &&
        view->format <= CU_RES_VIEW_FORMAT_SINT_4X16)
        used.read_mode = sampler_of(*sampler, TexelLayout{Numeric::uint, 1, 1}).read_mode;
    JsonObject json = JsonObject().add("sampler", sampler_json(used));
    if (view != nullptr) {
        json.add("view", fmt::format("format {}, {}x{}x{}, levels {} to {}, layers {} to {}",
                                     hexadecimal(view->format), view->width, view->height,
                                     view->depth, view->firstMipmapLevel, view->lastMipmapLevel,
                                     view->firstLayer, view->lastLayer));
    }
    Resource* const texture = add_object(call, Kind::texture, handle, backing, target, json);
    if (texture == nullptr) return;
    texture->view.sampler = used;
    if (view != nullptr) texture->target = 0;
}

}  // namespace

Id add_stand_in(Call& call, unsigned long long handle, const CUDA_RESOURCE_DESC& resource,
                const CUDA_TEXTURE_DESC* sampler) {
    if (sampler != nullptr) {
        add_texture(call, &handle, &resource, sampler, nullptr);
    } else {
        const Backing backing = backing_of(resource);
        add_object(call, Kind::surface, &handle, backing, target_of(call, backing));
    }
    return call.created.back();
}

void hook_objects(HookTable& table) {
    table.after(TEXSCOPE_NAMED(cuTexObjectCreate),
                [](Call& call, CUtexObject* handle, auto... descriptions) {
                    const std::lock_guard lock(Registry::get().mutex);
                    add_texture(call, call.succeeded ? handle : nullptr, descriptions...);
                });
    table.after(TEXSCOPE_NAMED(cuSurfObjectCreate),
                [](Call& call, CUsurfObject* handle, const CUDA_RESOURCE_DESC* resource) {
                    if (resource == nullptr) return;
                    const std::lock_guard lock(Registry::get().mutex);
                    const Backing backing = backing_of(*resource);
                    add_object(call, Kind::surface, call.succeeded ? handle : nullptr, backing,
                               target_of(call, backing));
                });
    table.before(TEXSCOPE_NAMED(cudaCreateTextureObject),
                 [](Call& call, auto /*handle*/, auto /*resource*/, const cudaTextureDesc* sampler,
                    auto /*view*/) {
                     if (sampler != nullptr) call.sampler = sampler_of(*sampler);
                 });
    // The runtime rejects some samplers itself, without calling the driver.
    table.after(TEXSCOPE_NAMED(cudaCreateTextureObject),
                [](Call& call, auto /*handle*/, const cudaResourceDesc* resource, auto...) {
                    if (call.succeeded || call.refused || !call.sampler || resource == nullptr)
                        return;
                    const std::lock_guard lock(Registry::get().mutex);
                    const Backing backing = backing_of(*resource);
                    refuse_object(call, Kind::texture, backing, target_of(call, backing),
                                  JsonObject().add("sampler", sampler_json(*call.sampler)));
                });
    hook_destruction(table, TEXSCOPE_SYMBOL(cuTexObjectDestroy), Kind::texture);
    hook_destruction(table, TEXSCOPE_SYMBOL(cuSurfObjectDestroy), Kind::surface);
}

}  // namespace texscope::recorder
