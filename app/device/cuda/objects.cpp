#include "device/cuda/objects.h"

#include "core/image/measure.h"

namespace texscope::cuda {
namespace {

class CudaObject final : public Object {
  public:
    CudaObject(CudaDevice& device, ResourceKind kind, u64 handle)
        : device_(device), kind_(kind), handle_(handle) {
        ++device_.tally().objects_created;
        ++device_.tally().living_handles;
    }
    CudaObject(const CudaObject&) = delete;
    CudaObject& operator=(const CudaObject&) = delete;
    ~CudaObject() override {
        --device_.tally().living_handles;
        if (kind_ == ResourceKind::texture) {
            check_quietly(cudaDestroyTextureObject(handle_), "cudaDestroyTextureObject",
                          device_.log());
        } else {
            check_quietly(cudaDestroySurfaceObject(handle_), "cudaDestroySurfaceObject",
                          device_.log());
        }
    }

    u64 handle() const override { return handle_; }

  private:
    CudaDevice& device_;
    ResourceKind kind_;
    u64 handle_;
};

}  // namespace

cudaChannelFormatDesc channel_description(TexelLayout layout) {
    const int bits = 8 * layout.channel_bytes;
    const cudaChannelFormatKind integer =
        layout.is_signed_integer() ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
    return {bits, layout.channels > 1 ? bits : 0, layout.channels > 2 ? bits : 0,
            layout.channels > 2 ? bits : 0,
            layout.numeric == Numeric::floating ? cudaChannelFormatKindFloat : integer};
}

cudaTextureDesc texture_description(TexelLayout layout, const Sampler& sampler) {
    cudaTextureDesc description{};
    description.addressMode[0] = static_cast<cudaTextureAddressMode>(sampler.address_x);
    description.addressMode[1] = static_cast<cudaTextureAddressMode>(sampler.address_y);
    description.addressMode[2] = static_cast<cudaTextureAddressMode>(sampler.address_z);
    description.filterMode = static_cast<cudaTextureFilterMode>(sampler.filter);
    description.readMode = static_cast<cudaTextureReadMode>(sampler.read_mode);
    description.normalizedCoords = sampler.normalized ? 1 : 0;
    description.sRGB = (layout.numeric == Numeric::srgb || sampler.srgb) &&
                               sampler.read_mode == ReadMode::normalized
                           ? 1
                           : 0;
    std::copy_n(sampler.border, 4, description.borderColor);
    description.mipmapFilterMode = static_cast<cudaTextureFilterMode>(sampler.mipmap_filter);
    description.mipmapLevelBias = sampler.level_bias;
    description.minMipmapLevelClamp = sampler.least_level;
    description.maxMipmapLevelClamp = sampler.most_level;
    description.maxAnisotropy = sampler.anisotropy;
    description.disableTrilinearOptimization = sampler.exact_trilinear ? 1 : 0;
#if CUDART_VERSION >= 12000
    description.seamlessCubemap = sampler.seamless_cubemap ? 1 : 0;
#endif
    return description;
}

cudaResourceDesc memory_description(u64 address, const MemoryView& view) {
    cudaResourceDesc description{};
    void* const pointer = reinterpret_cast<void*>(address);
    if (view.size.height == 0) {
        description.resType = cudaResourceTypeLinear;
        description.res.linear = {pointer, channel_description(view.texel),
                                  view.size.width * view.texel.bytes()};
    } else {
        description.resType = cudaResourceTypePitch2D;
        description.res.pitch2D = {pointer, channel_description(view.texel), view.size.width,
                                   view.size.height, view.pitch};
    }
    return description;
}

std::unique_ptr<Object> make_cuda_object(CudaDevice& device, ResourceKind kind,
                                         const cudaResourceDesc& resource, TexelLayout layout,
                                         const View& view) {
    cudaTextureObject_t handle = 0;
    if (kind == ResourceKind::texture) {
        const ResourceView range = view.resource_view.value_or(ResourceView());
        const cudaResourceViewDesc seen{static_cast<cudaResourceViewFormat>(range.format),
                                        range.size.width,
                                        range.size.height,
                                        range.size.depth,
                                        range.first_level,
                                        range.last_level,
                                        range.first_layer,
                                        range.last_layer};
        cudaTextureDesc description = texture_description(layout, view.sampler);
        // On an array of wide texels the runtime refuses to normalize a narrow view, and always
        // does.
        if (view.resource_view &&
            (layout.channel_bytes == 4 || layout.numeric == Numeric::floating))
            description.readMode = cudaReadModeElementType;
        TEXSCOPE_CUDA(cudaCreateTextureObject, &handle, &resource, &description,
                      view.resource_view ? &seen : nullptr);
    } else {
        TEXSCOPE_CUDA(cudaCreateSurfaceObject, &handle, &resource);
    }
    return std::make_unique<CudaObject>(device, kind, handle);
}

std::unique_ptr<Object> CudaDevice::make_memory_texture(u64 address, const View& view) {
    return make_cuda_object(*this, ResourceKind::texture, memory_description(address, *view.memory),
                            view.memory->texel, view);
}

std::vector<Words> sample_texture(CudaDevice& device, u64 texture, const Shape& shape,
                                  const Sampler& sampler, std::span<const Coordinates> at,
                                  const FetchForm& form) {
    std::vector<Words> results(at.size());
    const u64 out = device.tool_memory(at.size() * (sizeof(Words) + sizeof(Coordinates)));
    const u64 places = out + at.size() * sizeof(Words);
    device.write(places, {reinterpret_cast<const u8*>(at.data()), at.size_bytes()});
    device.run_tool("sample", texture, shape.geometry, shape.levels > 1, form,
                    fetches_floats(shape.format->layout, sampler.read_mode), places,
                    static_cast<int>(at.size()), out);
    device.read(out, bytes_of(results));
    return results;
}

Difference compare_on_host(Texture& a, Texture& b, int channels) {
    return compare_rows(a.download().bytes().data(), a.shape(), b.download().bytes().data(),
                        b.shape(), channels);
}

}  // namespace texscope::cuda
