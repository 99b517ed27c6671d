// Memory, arrays, and the objects on them.
#include "instrument/cuda/descriptors.h"
#include "runtime/cudart/forward.h"

namespace texscope::runtime {
namespace {

constexpr CUarray_format plain_formats[3][3] = {
    {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32},
    {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32},
    {CUarray_format{}, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT}};

TexelLayout layout_for(CUarray_format format, unsigned channels) {
    return texel_of_array_format(format, channels).value();
}

cudaChannelFormatDesc runtime_format(CUarray_format format, unsigned channels) {
    const TexelLayout texel = layout_for(format, channels);
    const auto bits = [&](int channel) {
        return channel < texel.channels ? 8 * texel.channel_bytes : 0;
    };
    cudaChannelFormatKind kind =
        texel.is_signed_integer() ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
    if (texel.numeric == Numeric::floating) kind = cudaChannelFormatKindFloat;
    if (format >= CU_AD_FORMAT_UNORM_INT8X1)
        kind = static_cast<cudaChannelFormatKind>(int{cudaChannelFormatKindUnsignedNormalized8X1} +
                                                  (format - CU_AD_FORMAT_UNORM_INT8X1));
    return {bits(0), bits(1), bits(2), bits(3), kind};
}

CUDA_ARRAY3D_DESCRIPTOR driver_array(const cudaChannelFormatDesc* format, cudaExtent size,
                                     unsigned flags) {
    const auto [own, channels] = driver_format(out(format));
    return {size.width, size.height, size.depth, own, channels, flags};
}

CUDA_ARRAY3D_DESCRIPTOR description_of(const void* array) {
    CUDA_ARRAY3D_DESCRIPTOR description{};
    call_driver(cuArray3DGetDescriptor, &description, array);
    return description;
}

CUDA_RESOURCE_DESC driver_resource(const cudaResourceDesc& given) {
    require(given.resType <= cudaResourceTypePitch2D);
    CUDA_RESOURCE_DESC resource{static_cast<CUresourcetype>(given.resType)};
    const auto& rows = given.res.pitch2D;
    if (given.resType < cudaResourceTypeLinear) {
        resource.res.array.hArray = as<CUarray>(given.res.array.array);
        return resource;
    }
    // Linear memory has its size where pitched memory has its width.
    const auto [format, channels] = driver_format(rows.desc);
    resource.res.pitch2D = {as<CUdeviceptr>(rows.devPtr), format, channels, rows.width};
    if (given.resType == cudaResourceTypePitch2D)
        resource.res.pitch2D.height = rows.height,
        resource.res.pitch2D.pitchInBytes = rows.pitchInBytes;
    return resource;
}

void write_resource(cudaResourceDesc* to, const CUDA_RESOURCE_DESC& given) {
    cudaResourceDesc resource{static_cast<cudaResourceType>(given.resType)};
    const auto& rows = given.res.pitch2D;
    resource.res.array.array = as<cudaArray_t>(given.res.array.hArray);
    if (given.resType >= CU_RESOURCE_TYPE_LINEAR)
        resource.res.pitch2D = {as<void*>(rows.devPtr),
                                runtime_format(rows.format, rows.numChannels), rows.width,
                                rows.height, rows.pitchInBytes};
    if (runtime_major() == CUDART_VERSION / 1000) out(to) = {};
    write_through(to, resource, resource.res.pitch2D);
}

TexelLayout layout_behind(const CUDA_RESOURCE_DESC& resource) {
    if (resource.resType >= CU_RESOURCE_TYPE_LINEAR)
        return layout_for(resource.res.linear.format, resource.res.linear.numChannels);
    CUarray array = resource.res.array.hArray;
    if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
        call_driver(cuMipmappedArrayGetLevel, &array, resource.res.mipmap.hMipmappedArray, 0);
    const CUDA_ARRAY3D_DESCRIPTOR description = description_of(array);
    return layout_for(description.Format, description.NumChannels);
}

/// The two descriptors have these under one name.
template <class To, class From>
To with_common_members(const From& from) {
    To to{};
    for (int axis = 0; axis < 3; ++axis)
        set_if_wanted(&to.addressMode[axis], from.addressMode[axis]);
    set_if_wanted(&to.filterMode, from.filterMode);
    set_if_wanted(&to.mipmapFilterMode, from.mipmapFilterMode);
    std::copy_n(from.borderColor, 4, to.borderColor);
    std::tie(to.maxAnisotropy, to.mipmapLevelBias, to.minMipmapLevelClamp, to.maxMipmapLevelClamp) =
        std::tie(from.maxAnisotropy, from.mipmapLevelBias, from.minMipmapLevelClamp,
                 from.maxMipmapLevelClamp);
    return to;
}

constexpr std::pair<int cudaTextureDesc::*, unsigned> sampler_flags[] = {
    {&cudaTextureDesc::normalizedCoords, CU_TRSF_NORMALIZED_COORDINATES},
    {&cudaTextureDesc::sRGB, CU_TRSF_SRGB},
    {&cudaTextureDesc::disableTrilinearOptimization, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION}};

/// The member after the last flag, which CUDA 11 has only in cudaTextureDesc_v2.
auto& seamless_cubemap_of(auto* sampler) { return (&sampler->disableTrilinearOptimization)[1]; }

template <class Address, class... More>
void allocate_unless_empty(CUresult (*function)(Address*, std::size_t, More...), void** address,
                           std::size_t bytes, std::type_identity_t<More>... more) {
    out(address) = nullptr;
    bytes > 0 ? call_driver(function, address, bytes, more...) : start();
}

}  // namespace

std::pair<CUarray_format, unsigned> driver_format(const cudaChannelFormatDesc& given) {
    const auto [x, y, z, w, kind] = given;
    if (kind == cudaChannelFormatKindNV12 || kind > cudaChannelFormatKindSignedNormalized16X4)
        not_implemented("compressed, packed or video arrays");
    const unsigned channels = w != 0 ? 4 : (y != 0 ? 2 : 1);
    require((x == 8 || x == 16 || x == 32) && y == (channels > 1 ? x : 0) &&
                z == (channels > 2 ? x : 0) && z == w && kind >= 0 &&
                kind != cudaChannelFormatKindNone,
            cudaErrorInvalidChannelDescriptor);
    // Both APIs have the twelve normalized formats in one order.
    const CUarray_format format =
        kind <= cudaChannelFormatKindFloat
            ? plain_formats[kind][x / 16]
            : static_cast<CUarray_format>(int{CU_AD_FORMAT_UNORM_INT8X1} +
                                          (kind - cudaChannelFormatKindUnsignedNormalized8X1));
    require(format != CUarray_format{}, cudaErrorInvalidChannelDescriptor);
    return {format, channels};
}

std::size_t texel_bytes_of(cudaArray_const_t array) {
    const CUDA_ARRAY3D_DESCRIPTOR description = description_of(array);
    return layout_for(description.Format, description.NumChannels).bytes();
}

TEXSCOPE_SAME_AS(cudaFree, cuMemFree)
TEXSCOPE_SAME_AS(cudaFreeHost, cuMemFreeHost)
TEXSCOPE_SAME_AS(cudaFreeAsync, cuMemFreeAsync)
TEXSCOPE_SAME_AS(cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool)
TEXSCOPE_SAME_AS(cudaDeviceGetMemPool, cuDeviceGetMemPool)
TEXSCOPE_SAME_AS(cudaMemPoolTrimTo, cuMemPoolTrimTo)
TEXSCOPE_SAME_AS(cudaMemPoolSetAttribute, cuMemPoolSetAttribute)
TEXSCOPE_SAME_AS(cudaMemPoolGetAttribute, cuMemPoolGetAttribute)
TEXSCOPE_SAME_AS(cudaMallocFromPoolAsync, cuMemAllocFromPoolAsync)
TEXSCOPE_SAME_AS(cudaHostRegister, cuMemHostRegister)
TEXSCOPE_SAME_AS(cudaHostUnregister, cuMemHostUnregister)
TEXSCOPE_SAME_AS(cudaHostGetDevicePointer, cuMemHostGetDevicePointer)
TEXSCOPE_SAME_AS(cudaIpcGetMemHandle, cuIpcGetMemHandle)
TEXSCOPE_SAME_AS(cudaIpcOpenMemHandle, cuIpcOpenMemHandle)
TEXSCOPE_SAME_AS(cudaIpcCloseMemHandle, cuIpcCloseMemHandle)
TEXSCOPE_SAME_AS(cudaMemPrefetchAsync, cuMemPrefetchAsync)
TEXSCOPE_SAME_AS(cudaMemAdvise, cuMemAdvise)
TEXSCOPE_SAME_AS(cudaStreamAttachMemAsync, cuStreamAttachMemAsync)
TEXSCOPE_SAME_AS(cudaGetMipmappedArrayLevel, cuMipmappedArrayGetLevel)
TEXSCOPE_SAME_AS(cudaDestroyTextureObject, cuTexObjectDestroy)
TEXSCOPE_SAME_AS(cudaDestroySurfaceObject, cuSurfObjectDestroy)

TEXSCOPE_CALL(cudaMalloc, void** address, std::size_t bytes) {
    allocate_unless_empty(cuMemAlloc, address, bytes);
}
TEXSCOPE_CALL(cudaMallocManaged, void** address, std::size_t bytes, unsigned flags) {
    allocate_unless_empty(cuMemAllocManaged, address, bytes, flags);
}
TEXSCOPE_CALL(cudaMallocAsync, void** address, std::size_t bytes, cudaStream_t stream) {
    allocate_unless_empty(cuMemAllocAsync, address, bytes, stream);
}
TEXSCOPE_CALL(cudaHostAlloc, void** address, std::size_t bytes, unsigned flags) {
    allocate_unless_empty(cuMemHostAlloc, address, bytes, flags);
}
TEXSCOPE_CALL(cudaMallocHost, void** address, std::size_t bytes) {
    allocate_unless_empty(cuMemHostAlloc, address, bytes, 0);
}

TEXSCOPE_CALL(cudaMallocPitch, void** address, std::size_t* pitch, std::size_t row_bytes,
              std::size_t rows) {
    out(address) = nullptr;
    out(pitch) = 0;
    if (row_bytes > 0 && rows > 0) call_driver(cuMemAllocPitch, address, pitch, row_bytes, rows, 4);
}

TEXSCOPE_CALL(cudaMalloc3D, cudaPitchedPtr* made, cudaExtent size) {
    out(made) = {nullptr, 0, size.width, size.height};
    body_cudaMallocPitch_call(&made->ptr, &made->pitch, size.width, size.height * size.depth);
}

TEXSCOPE_CALL(cudaPointerGetAttributes, cudaPointerAttributes* attributes, const void* pointer) {
    start();
    const auto ask = [&](void* value, CUpointer_attribute attribute) {
        return cuPointerGetAttribute(value, attribute, as<CUdeviceptr>(pointer)) == CUDA_SUCCESS;
    };
    const cudaPointerAttributes unknown{cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr,
                                        const_cast<void*>(pointer)};
    write_through(attributes, unknown, unknown.hostPointer);
    cudaPointerAttributes& all = *attributes;
    int is_managed = 0;
    if (!ask(&all.type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE)) return;
    ask(&all.device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
    ask(&all.devicePointer, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
    if (!ask(&all.hostPointer, CU_POINTER_ATTRIBUTE_HOST_POINTER)) all.hostPointer = nullptr;
    if (ask(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED) && is_managed != 0)
        all.type = cudaMemoryTypeManaged;
}

TEXSCOPE_CALL(cudaMalloc3DArray, cudaArray_t* array, const cudaChannelFormatDesc* format,
              cudaExtent size, unsigned flags) {
    const CUDA_ARRAY3D_DESCRIPTOR description = driver_array(format, size, flags);
    call_driver(cuArray3DCreate, array, &description);
}

TEXSCOPE_CALL(cudaMallocArray, cudaArray_t* array, const cudaChannelFormatDesc* format,
              std::size_t width, std::size_t height, unsigned flags) {
    body_cudaMalloc3DArray_call(array, format, {width, height, 0}, flags);
}

TEXSCOPE_CALL(cudaMallocMipmappedArray, cudaMipmappedArray_t* array,
              const cudaChannelFormatDesc* format, cudaExtent size, unsigned levels,
              unsigned flags) {
    const CUDA_ARRAY3D_DESCRIPTOR description = driver_array(format, size, flags);
    call_driver(cuMipmappedArrayCreate, array, &description, levels);
}

TEXSCOPE_CALL(cudaFreeArray, cudaArray_t array) {
    array != nullptr ? call_driver(cuArrayDestroy, array) : start();
}
TEXSCOPE_CALL(cudaFreeMipmappedArray, cudaMipmappedArray_t array) {
    array != nullptr ? call_driver(cuMipmappedArrayDestroy, array) : start();
}

TEXSCOPE_CALL(cudaArrayGetInfo, cudaChannelFormatDesc* format, cudaExtent* size, unsigned* flags,
              cudaArray_t array) {
    const CUDA_ARRAY3D_DESCRIPTOR description = description_of(array);
    set_if_wanted(format, runtime_format(description.Format, description.NumChannels));
    set_if_wanted(size, cudaExtent{description.Width, description.Height, description.Depth});
    set_if_wanted(flags, description.Flags);
}

TEXSCOPE_CALL(cudaGetChannelDesc, cudaChannelFormatDesc* format, cudaArray_const_t array) {
    body_cudaArrayGetInfo_call(&out(format), nullptr, nullptr, as<cudaArray_t>(array));
}

static void create_texture(cudaTextureObject_t* handle, const cudaResourceDesc* given,
                           const cudaTextureDesc* sampler, const cudaResourceViewDesc* range,
                           bool has_seamless) {
    require(sampler != nullptr, cudaErrorInvalidResourceHandle);
    const CUDA_RESOURCE_DESC resource = driver_resource(out(given));
    const TexelLayout texel = layout_behind(resource);
    const bool normalizes = out(sampler).readMode == cudaReadModeNormalizedFloat;
    const bool is_integer = texel.numeric == Numeric::uint || texel.numeric == Numeric::sint;
    const bool is_wide = texel.numeric == Numeric::floating || texel.channel_bytes == 4;
    if (range == nullptr || range->format == cudaResViewFormatNone) {
        require(
            sampler->filterMode != cudaFilterModeLinear || !is_integer || (normalizes && !is_wide),
            cudaErrorInvalidFilterSetting);
        require(!normalizes || !is_wide, cudaErrorInvalidNormSetting);
    }
    auto own = with_common_members<CUDA_TEXTURE_DESC>(*sampler);
    // As NVIDIA's does. So a view of narrow integers on wide ones is always normalized.
    own.flags = normalizes || is_wide ? 0 : CU_TRSF_READ_AS_INTEGER;
    for (const auto& [member, flag] : sampler_flags) own.flags |= sampler->*member != 0 ? flag : 0;
    if (has_seamless && seamless_cubemap_of(sampler) != 0) own.flags |= CU_TRSF_SEAMLESS_CUBEMAP;
    const cudaResourceViewDesc whole{};
    const cudaResourceViewDesc& seen = range != nullptr ? *range : whole;
    const CUDA_RESOURCE_VIEW_DESC view{static_cast<CUresourceViewFormat>(seen.format),
                                       seen.width,
                                       seen.height,
                                       seen.depth,
                                       seen.firstMipmapLevel,
                                       seen.lastMipmapLevel,
                                       seen.firstLayer,
                                       seen.lastLayer};
    call_driver(cuTexObjectCreate, handle, &resource, &own, range != nullptr ? &view : nullptr);
}

TEXSCOPE_SYMBOL_CALL(create_texture, "cudaCreateTextureObject", cudaTextureObject_t* handle,
                     const cudaResourceDesc* given, const cudaTextureDesc* sampler,
                     const cudaResourceViewDesc* range) {
    create_texture(handle, given, sampler, range, runtime_major() > 11);
}
TEXSCOPE_SYMBOL_CALL(create_texture_2, "cudaCreateTextureObject_v2", cudaTextureObject_t* handle,
                     const cudaResourceDesc* given, const cudaTextureDesc* sampler,
                     const cudaResourceViewDesc* range) {
    create_texture(handle, given, sampler, range, true);
}

TEXSCOPE_CALL(cudaCreateSurfaceObject, cudaSurfaceObject_t* handle, const cudaResourceDesc* given) {
    const CUDA_RESOURCE_DESC resource = driver_resource(out(given));
    call_driver(cuSurfObjectCreate, handle, &resource);
}

TEXSCOPE_CALL(cudaGetTextureObjectTextureDesc, cudaTextureDesc* sampler,
              cudaTextureObject_t handle) {
    CUDA_TEXTURE_DESC own{};
    call_driver(cuTexObjectGetTextureDesc, &own, handle);
    const auto common = with_common_members<cudaTextureDesc>(own);
    write_through(sampler, common, common.disableTrilinearOptimization);
    if (runtime_major() > 11)
        seamless_cubemap_of(sampler) = (own.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0;
    CUDA_RESOURCE_DESC resource{};
    call_driver(cuTexObjectGetResourceDesc, &resource, handle);
    sampler->readMode =
        static_cast<cudaTextureReadMode>(sampler_of(own, layout_behind(resource)).read_mode);
    for (const auto& [member, flag] : sampler_flags) sampler->*member = (own.flags & flag) != 0;
}

TEXSCOPE_CALL(cudaGetTextureObjectResourceDesc, cudaResourceDesc* resource,
              cudaTextureObject_t handle) {
    CUDA_RESOURCE_DESC own{};
    call_driver(cuTexObjectGetResourceDesc, &own, handle);
    write_resource(resource, own);
}

TEXSCOPE_CALL(cudaGetSurfaceObjectResourceDesc, cudaResourceDesc* resource,
              cudaSurfaceObject_t handle) {
    CUDA_RESOURCE_DESC own{};
    call_driver(cuSurfObjectGetResourceDesc, &own, handle);
    write_resource(resource, own);
}

}  // namespace texscope::runtime

extern "C" [[gnu::visibility("default")]] cudaChannelFormatDesc cudaCreateChannelDesc(
    int x, int y, int z, int w, cudaChannelFormatKind f) {
    return {x, y, z, w, f};
}
