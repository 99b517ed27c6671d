// Texture and surface objects.
#include "instrument/cuda/descriptors.h"
#include "runtime/driver/arrays.h"

namespace texscope::runtime {
namespace {

struct Described {
    bool is_surface = false;
    CUDA_RESOURCE_DESC resource{};
    CUDA_TEXTURE_DESC sampler{};
};

auto& described_objects = *new std::map<u64, Described>;

const Array& array_of(const CUDA_RESOURCE_DESC& resource) {
    const Array& array = arrays()[resource.res.array.hArray];
    require(array.levels.empty() == (resource.resType == CU_RESOURCE_TYPE_ARRAY));
    return array;
}

MemoryView memory_view_of(const CUDA_RESOURCE_DESC& resource) {
    const auto& rows = resource.res.pitch2D;
    const TexelLayout texel = layout_of(rows.format, rows.numChannels);
    require(rows.devPtr != 0 && rows.devPtr % texture_alignment == 0);
    if (resource.resType == CU_RESOURCE_TYPE_LINEAR) {
        const u64 texels = resource.res.linear.sizeInBytes / texel.bytes();
        require(texels <= 1 << 28);
        return {texel, {texels}};
    }
    require(rows.width <= 131072 && rows.height <= 65000 && rows.pitchInBytes % 32 == 0 &&
            rows.pitchInBytes <= 2097120);
    return {
        texel, {std::max<u64>(rows.width, 1), std::max<u64>(rows.height, 1)}, rows.pitchInBytes};
}

ResourceView resource_view_of(const CUDA_RESOURCE_VIEW_DESC& given, const Array& array) {
    const ResourceView view{given.format,           {given.width, given.height, given.depth},
                            given.firstMipmapLevel, given.lastMipmapLevel,
                            given.firstLayer,       given.lastLayer};
    const TexelArray& texels = array.texels;
    const ArrayInfo info{
        .texel = texels.layout,
        .size = {array.description.Width, array.description.Height, array.description.Depth},
        .levels = texels.levels,
        .layered = is_layered(texels.geometry),
        .cubemap = is_cube(texels.geometry)};
    if (can_be_made(view, info)) return view;
    require(view.format == 0 || !view.texel() || view.texel()->bytes() == texels.layout.bytes());
    require(view.first_level <= view.last_level &&
            view.last_level < static_cast<u32>(texels.levels));
    not_implemented(
        "a resource view that is block-compressed, or takes some layers of several levels");
}

u64 add_object(const Described& described, const cpu::TextureObject& object) {
    Context& context = current_context();
    const u32 handle = machine().objects.take_handle();
    machine().objects.set(handle, object);
    described_objects[handle] = described;
    // As on a GPU, a destroyed object goes on working until its handle is used again.
    context.own(handle, [=] {
        described_objects.erase(handle);
        machine().objects.release(handle);
        machine().objects.set(handle, object);
    });
    return handle;
}

const Described& description_of(u64 handle, bool is_surface) {
    require(described_objects.contains(handle) &&
            described_objects[handle].is_surface == is_surface);
    return described_objects[handle];
}

void destroy_object(u64 handle, bool is_surface) {
    // A GPU takes any number, too.
    if (described_objects.contains(handle) && described_objects[handle].is_surface == is_surface)
        release_owned(handle);
}

}  // namespace

TEXSCOPE_CALL(cuTexObjectCreate, CUtexObject* handle, const CUDA_RESOURCE_DESC* resource,
              const CUDA_TEXTURE_DESC* sampler, const CUDA_RESOURCE_VIEW_DESC* range) {
    require(sampler != nullptr, CUDA_ERROR_INVALID_HANDLE);
    require(out(resource).resType <= CU_RESOURCE_TYPE_PITCH2D &&
            out(sampler).filterMode <= CU_TR_FILTER_MODE_LINEAR);
    const bool is_on_memory = resource->resType >= CU_RESOURCE_TYPE_LINEAR;
    require(range == nullptr || !is_on_memory);
    View view;
    if (is_on_memory) view.memory = memory_view_of(*resource);
    if (range != nullptr) view.resource_view = resource_view_of(*range, array_of(*resource));
    const TexelLayout stored =
        is_on_memory ? view.memory->texel : array_of(*resource).texels.layout;
    const TexelLayout texel =
        range != nullptr ? view.resource_view->texel().value_or(stored) : stored;
    view.sampler = sampler_of(*sampler, texel);
    if (texel.numeric == Numeric::unorm || texel.numeric == Numeric::snorm)
        view.sampler.read_mode = ReadMode::normalized;
    if (!fetches_floats(texel, view.sampler.read_mode) ||
        resource->resType == CU_RESOURCE_TYPE_LINEAR)
        view.sampler.filter = view.sampler.mipmap_filter = Filter::point;
    if (resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY &&
        !is_cube(array_of(*resource).texels.geometry))
        view.sampler = with_coordinates_normalized(view.sampler);
    out(handle) = add_object({false, *resource, *sampler},
                             is_on_memory ? cpu::object_on_memory(resource->res.linear.devPtr, view)
                                          : cpu::object_on(array_of(*resource).texels, view,
                                                           array_of(*resource).texels.levels));
}

TEXSCOPE_CALL(cuSurfObjectCreate, CUsurfObject* handle, const CUDA_RESOURCE_DESC* resource) {
    require(out(resource).resType == CU_RESOURCE_TYPE_ARRAY);
    out(handle) = add_object({true, *resource}, cpu::object_on(array_of(*resource).texels, {}, 1));
}

u64 make_texture_object(const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC& sampler) {
    CUtexObject handle = 0;
    body_cuTexObjectCreate_call(&handle, &resource, &sampler, nullptr);
    return handle;
}

u64 make_surface_object(const CUDA_RESOURCE_DESC& resource) {
    CUsurfObject handle = 0;
    body_cuSurfObjectCreate_call(&handle, &resource);
    return handle;
}

TEXSCOPE_CALL(cuTexObjectDestroy, CUtexObject handle) { destroy_object(handle, false); }
TEXSCOPE_CALL(cuSurfObjectDestroy, CUsurfObject handle) { destroy_object(handle, true); }

TEXSCOPE_CALL(cuTexObjectGetResourceDesc, CUDA_RESOURCE_DESC* resource, CUtexObject handle) {
    out(resource) = description_of(handle, false).resource;
}
TEXSCOPE_CALL(cuTexObjectGetTextureDesc, CUDA_TEXTURE_DESC* sampler, CUtexObject handle) {
    out(sampler) = description_of(handle, false).sampler;
}
TEXSCOPE_CALL(cuSurfObjectGetResourceDesc, CUDA_RESOURCE_DESC* resource, CUsurfObject handle) {
    out(resource) = description_of(handle, true).resource;
}

}  // namespace texscope::runtime
