#include <fmt/format.h>
#include <glad/gl.h>

// After GLAD, which stands in for GL/gl.h.
#include <cuda_gl_interop.h>

#include <utility>

#include "core/limits.h"
#include "core/sampler/sampler_rules.h"
#include "device/cuda/cuda_device.h"
#include "device/cuda/objects.h"
#include "gl/objects.h"

namespace texscope::cuda {
namespace {

/// Must match SurfaceView in tools.cu.
struct SurfaceView {
    cudaSurfaceObject_t surface;
    int width, height;
    TexelLayout layout;
};

class CudaTexture final : public Texture {
  public:
    CudaTexture(CudaDevice& device, const Shape& shape) : Texture(shape), device_(device) {}

    ~CudaTexture() override {
        destroy_objects();
        if (resource_ != nullptr || array_ != nullptr) --device_.tally().living_handles;
        if (resource_ != nullptr) {
            // Unregistered before GL's texture is deleted, which happens after this body.
            std::erase(device_.registered(), resource_);
            device_.journal().forget(resource_);
            check_quietly(cudaGraphicsUnregisterResource(resource_),
                          "cudaGraphicsUnregisterResource", device_.log());
        } else if (array_ != nullptr) {
            check_quietly(cudaFreeArray(array_), "cudaFreeArray", device_.log());
        }
    }

    void allocate(bool interop) {
        if (interop) {
            gl_ = GlTexture(shape());
            cudaGraphicsResource_t resource = nullptr;
            const unsigned flags =
                cudaGraphicsRegisterFlagsSurfaceLoadStore | cudaGraphicsRegisterFlagsTextureGather;
            device_.journal().make(
                Journal::Kind::lasting, "cudaGraphicsGLRegisterImage", &resource,
                [&] {
                    return cudaGraphicsGLRegisterImage(&resource, gl_.name(), GL_TEXTURE_2D, flags);
                },
                [&] {
                    return fmt::format(
                        "image={}, target=GL_TEXTURE_2D, flags=SurfaceLoadStore|TextureGather, "
                        "resource={}",
                        gl_.name(), fmt::ptr(resource));
                });
            device_.registered().push_back(resource_ = resource);
            ++device_.tally().registrations;
        } else {
            const cudaChannelFormatDesc channels = channel_description(shape().format->layout);
            TEXSCOPE_CUDA(cudaMallocArray, &array_, &channels, shape().size.width,
                          shape().size.height, cudaArraySurfaceLoadStore | cudaArrayTextureGather);
        }
        ++device_.tally().living_handles;
        const Device::Access access(device_);
        device_.run_tool("clear", view());
    }

    unsigned gl_name() const override { return gl_.name(); }

    InteropTexture interop_handles() const override {
        if (resource_ == nullptr) return {};
        return {gl_.name(),
                false,
                reinterpret_cast<u64>(resource_),
                reinterpret_cast<u64>(array_),
                textures_[0].handle,
                surfaces_[0]};
    }

    void upload(const Image& image) override {
        const Device::Access access(device_);
        device_.queue().drain();
        const std::size_t row = shape().row_bytes();
        TEXSCOPE_CUDA(cudaMemcpy2DToArray, array(), 0, 0, image.bytes().data(), row, row,
                      shape().size.height, cudaMemcpyHostToDevice);
    }

    void read(const Region& region, u8* out) override {
        const Device::Access access(device_);
        const std::size_t texel = shape().format->texel_bytes();
        if (region.stride > 1) {
            const std::size_t bytes = region.taken().area() * texel;
            const u64 taken = device_.tool_memory(bytes);
            device_.run_tool("take_region", view(), RegionView(region), taken);
            device_.read(taken, {out, bytes});
            return;
        }
        device_.queue().drain();
        const std::size_t row = region.size.width * texel;
        TEXSCOPE_CUDA(cudaMemcpy2DFromArray, out, row, array(), region.origin.x * texel,
                      region.origin.y, row, region.size.height, cudaMemcpyDeviceToHost);
    }

    void copy_to(u64 address, const Region& region) override {
        const Device::Access access(device_);
        const std::size_t texel = shape().format->texel_bytes();
        const std::size_t row = region.size.width * texel;
        TEXSCOPE_CUDA(cudaMemcpy2DFromArrayAsync, reinterpret_cast<void*>(address), row, array(),
                      region.origin.x * texel, region.origin.y, row, region.size.height,
                      cudaMemcpyDeviceToDevice);
    }

    void copy_from(u64 address) override {
        const Device::Access access(device_);
        const std::size_t row = shape().row_bytes();
        TEXSCOPE_CUDA(cudaMemcpy2DToArrayAsync, array(), 0, 0, reinterpret_cast<void*>(address),
                      row, row, shape().size.height, cudaMemcpyDeviceToDevice);
    }

    u64 texture_handle(const Sampler& sampler, int view) override {
        const cudaResourceDesc resource = resource_description();
        cudaTextureObject_t& texture = textures_.at(view).handle;
        if (texture != 0 && sampler == textures_[view].sampler) return texture;
        device_.queue().drain();
        if (texture != 0) --device_.tally().living_handles;
        if (texture != 0) TEXSCOPE_CUDA(cudaDestroyTextureObject, std::exchange(texture, 0));
        const cudaTextureDesc description = texture_description(shape().format->layout, sampler);
        device_.journal().make(
            Journal::Kind::lasting, "cudaCreateTextureObject", &resource_,
            [&] { return cudaCreateTextureObject(&texture, &resource, &description, nullptr); },
            [&] {
                return fmt::format("texObject={}, array={}, {}, {}", texture, fmt::ptr(array_),
                                   name_of(sampler.filter), name_of(sampler.address_x));
            });
        textures_[view].sampler = sampler;
        ++device_.tally().objects_created;
        ++device_.tally().living_handles;
        return texture;
    }

    u64 surface_handle(int view) override {
        const cudaResourceDesc resource = resource_description();
        cudaSurfaceObject_t& surface = surfaces_.at(view);
        if (surface != 0) return surface;
        device_.journal().make(
            Journal::Kind::lasting, "cudaCreateSurfaceObject", &resource_,
            [&] { return cudaCreateSurfaceObject(&surface, &resource); },
            [&] { return fmt::format("surfObject={}, array={}", surface, fmt::ptr(array_)); });
        ++device_.tally().objects_created;
        ++device_.tally().living_handles;
        return surface;
    }

    std::unique_ptr<Object> make_object(ResourceKind kind, const View& view,
                                        int /*levels*/) override {
        return make_cuda_object(device_, kind, resource_description(), shape().format->layout,
                                view);
    }

    std::vector<Words> sample(const Sampler& sampler, std::span<const Coordinates> at,
                              const FetchForm& form) override {
        const Device::Access access(device_);
        return sample_texture(device_, texture_handle(sampler, 0), shape(), sampler, at, form);
    }

    Statistics measure(const HistogramRange& range) override {
        const Device::Access access(device_);
        Statistics total;
        std::vector<ChannelStatistics> partials(std::size_t{4} * device_.tool_blocks());
        const u64 histogram =
            device_.tool_memory(sizeof total.histogram + bytes_of(partials).size());
        device_.fill(histogram, 0, sizeof total.histogram);
        device_.run_tool("measure", view(), range, histogram + sizeof total.histogram, histogram);
        device_.read(histogram, bytes_of(total.histogram));
        device_.read(histogram + sizeof total.histogram, bytes_of(partials));
        for (std::size_t i = 0; i < partials.size(); ++i) total.channel[i % 4].merge(partials[i]);
        return total;
    }

    Difference compare(Texture& other, int channels) override {
        if (!other.shape().is_flat()) return compare_on_host(*this, other, channels);
        const Device::Access access(device_);
        std::vector<Difference> partials(device_.tool_blocks());
        const u64 out = device_.tool_memory(bytes_of(partials).size());
        device_.run_tool("compare", view(), static_cast<CudaTexture&>(other).view(), channels, out);
        device_.read(out, bytes_of(partials));
        Difference total;
        for (const Difference& partial : partials) total.merge(partial);
        return total;
    }

  private:
    /// The mapped array may differ on each map. That is rare, so texture and surface objects are
    /// rebuilt only when it does.
    cudaArray_t array() {
        if (resource_ == nullptr ||
            std::exchange(array_of_map_, device_.counters().maps) == device_.counters().maps)
            return array_;
        cudaArray_t mapped = nullptr;
        device_.journal().make(
            Journal::Kind::routine, "cudaGraphicsSubResourceGetMappedArray", &resource_,
            [&] { return cudaGraphicsSubResourceGetMappedArray(&mapped, resource_, 0, 0); },
            [&] {
                return fmt::format("array={}, resource={}, arrayIndex=0, mipLevel=0",
                                   fmt::ptr(mapped), fmt::ptr(resource_));
            });
        if (mapped != array_) destroy_objects();
        return array_ = mapped;
    }

    cudaResourceDesc resource_description() {
        cudaResourceDesc description{};
        description.resType = cudaResourceTypeArray;
        description.res.array.array = array();
        return description;
    }

    SurfaceView view() {
        return {surface_handle(0), shape().size.width, shape().size.height, shape().format->layout};
    }

    void destroy_objects() noexcept {
        for (TextureObject& texture : textures_) {
            if (texture.handle == 0) continue;
            --device_.tally().living_handles;
            check_quietly(cudaDestroyTextureObject(std::exchange(texture.handle, 0)),
                          "cudaDestroyTextureObject", device_.log());
        }
        for (cudaSurfaceObject_t& surface : surfaces_) {
            if (surface == 0) continue;
            --device_.tally().living_handles;
            check_quietly(cudaDestroySurfaceObject(std::exchange(surface, 0)),
                          "cudaDestroySurfaceObject", device_.log());
        }
    }

    struct TextureObject {
        cudaTextureObject_t handle = 0;
        Sampler sampler;
    };

    CudaDevice& device_;
    GlTexture gl_;
    cudaGraphicsResource_t resource_ = nullptr;
    cudaArray_t array_ = nullptr;
    u64 array_of_map_ = 0;
    std::array<TextureObject, limits::bound_textures> textures_;
    std::array<cudaSurfaceObject_t, limits::bound_textures> surfaces_{};
};

}  // namespace

std::unique_ptr<Texture> make_cuda_texture(CudaDevice& device, const Shape& shape, bool interop) {
    // Allocate outside the constructor, so that the destructor cleans up after a partial failure.
    auto texture = std::make_unique<CudaTexture>(device, shape);
    texture->allocate(interop);
    return texture;
}

}  // namespace texscope::cuda
