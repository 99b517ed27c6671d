// Texture and surface objects, with their descriptors.
#include <cuda_runtime_api.h>

#include "trace/capture/symbol.h"
#include "trace/recorder/call.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

/// Both APIs number these alike.
const char* address_name(int mode) {
    constexpr const char* names[] = {"wrap", "clamp", "mirror", "border"};
    return names[mode & 3];
}
const char* filter_name(int mode) { return mode == 0 ? "point" : "linear"; }

/// The members that both APIs' descriptors have under one name.
template <class Description>
JsonObject common_sampler_json(const Description& from) {
    return JsonObject()
        .add("address", {address_name(from.addressMode[0]), address_name(from.addressMode[1]),
                         address_name(from.addressMode[2])})
        .add("filter", filter_name(from.filterMode))
        .add("border", from.borderColor)
        .add("anisotropy", from.maxAnisotropy)
        .add("mipmap_filter", filter_name(from.mipmapFilterMode))
        .add("level_bias", from.mipmapLevelBias)
        .add("least_level", from.minMipmapLevelClamp)
        .add("most_level", from.maxMipmapLevelClamp);
}

JsonObject sampler_json(const cudaTextureDesc& from) {
    return common_sampler_json(from)
        .add("read_mode", from.readMode == cudaReadModeElementType ? "element" : "normalized")
        .add("normalized", from.normalizedCoords != 0)
        .add("srgb", from.sRGB != 0)
        .add("exact_trilinear", from.disableTrilinearOptimization != 0)
        .add("seamless_cubemap", from.seamlessCubemap != 0);
}

JsonObject sampler_json(const CUDA_TEXTURE_DESC& from, const std::optional<TexelLayout>& texel) {
    // Without CU_TRSF_READ_AS_INTEGER, the driver normalizes only 8- and 16-bit integers.
    const bool is_narrow = texel && texel->numeric != Numeric::floating && texel->channel_bytes < 4;
    return common_sampler_json(from)
        .add("read_mode",
             is_narrow && (from.flags & CU_TRSF_READ_AS_INTEGER) == 0 ? "normalized" : "element")
        .add("normalized", (from.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0)
        .add("srgb", (from.flags & CU_TRSF_SRGB) != 0)
        .add("exact_trilinear", (from.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0)
        .add("seamless_cubemap", (from.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0);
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
            return linear(line.devPtr, texel_of(line.format, line.numChannels), line.sizeInBytes);
        default:
            return pitched(rows.devPtr, texel_of(rows.format, rows.numChannels), rows.width,
                           rows.height, rows.pitchInBytes);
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

void add_object(Call& call, Kind kind, const unsigned long long* handle, const JsonObject& json,
                Resource* target) {
    if (!call.succeeded) {
        call.refused =
            JsonObject().add("kind", kind == Kind::texture ? "texture" : "surface").merge(json);
        return;
    }
    call.announce(Registry::get().add(kind, *handle, call.context), json);
    if (target == nullptr) return;
    call.uses.push_back(target->id);
    Registry::get().bound.insert(target->id);
    target->kernels_write = target->kernels_write || kind == Kind::surface;
}

void add_texture(Call& call, const CUtexObject* handle, const CUDA_RESOURCE_DESC* resource,
                 const CUDA_TEXTURE_DESC* sampler, const CUDA_RESOURCE_VIEW_DESC* view) {
    if (resource == nullptr || sampler == nullptr) return;
    const std::lock_guard lock(Registry::get().mutex);
    const Backing backing = backing_of(*resource);
    const ArrayLevel target = target_of(call, backing);
    Resource* const texels = target.array;
    JsonObject json = backing_json(backing, target);
    json.add("sampler",
             call.sampler.value_or(sampler_json(
                 *sampler, backing.texel || texels == nullptr ? backing.texel : texels->texel)));
    if (view != nullptr) {
        json.add("view", fmt::format("format {}, {}x{}x{}, levels {} to {}, layers {} to {}",
                                     hexadecimal(view->format), view->width, view->height,
                                     view->depth, view->firstMipmapLevel, view->lastMipmapLevel,
                                     view->firstLayer, view->lastLayer));
    }
    add_object(call, Kind::texture, handle, json, texels);
}

}  // namespace

void hook_objects(HookTable& table) {
    table.after(TEXSCOPE_NAMED(cuTexObjectCreate), add_texture);
    table.after(TEXSCOPE_NAMED(cuSurfObjectCreate), [](Call& call, CUsurfObject* handle,
                                                       const CUDA_RESOURCE_DESC* resource) {
        if (resource == nullptr) return;
        const std::lock_guard lock(Registry::get().mutex);
        const Backing backing = backing_of(*resource);
        const ArrayLevel target = target_of(call, backing);
        add_object(call, Kind::surface, handle, backing_json(backing, target), target.array);
    });
    table.before(TEXSCOPE_NAMED(cudaCreateTextureObject),
                 [](Call& call, auto /*handle*/, auto /*resource*/, const cudaTextureDesc* sampler,
                    auto /*view*/) {
                     if (sampler != nullptr) call.sampler = sampler_json(*sampler);
                 });
    // The runtime rejects some samplers itself, without calling the driver.
    table.after(TEXSCOPE_NAMED(cudaCreateTextureObject), [](Call& call, auto* handle,
                                                            const cudaResourceDesc* resource,
                                                            auto...) {
        if (call.succeeded || call.refused || !call.sampler || resource == nullptr) return;
        const std::lock_guard lock(Registry::get().mutex);
        const Backing backing = backing_of(*resource);
        add_object(call, Kind::texture, handle,
                   backing_json(backing, target_of(call, backing)).add("sampler", *call.sampler),
                   nullptr);
    });
    hook_destruction(table, TEXSCOPE_SYMBOL(cuTexObjectDestroy), Kind::texture);
    hook_destruction(table, TEXSCOPE_SYMBOL(cuSurfObjectDestroy), Kind::surface);
}

}  // namespace texscope::recorder
