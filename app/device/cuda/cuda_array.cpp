// Every kind of texture but the 2D picture. None is shared with GL, as the panes draw them sliced.
#include "core/image/measure.h"
#include "core/limits.h"
#include "device/cuda/objects.h"

namespace texscope::cuda {
namespace {

class CudaArray final : public Texture {
  public:
    CudaArray(CudaDevice& device, const Shape& shape) : Texture(shape), device_(device) {}

    ~CudaArray() override {
        textures_ = {};
        surfaces_ = {};
        if (mipmap_ != nullptr || !levels_.empty()) --device_.tally().living_handles;
        if (mipmap_ != nullptr) {
            check_quietly(cudaFreeMipmappedArray(mipmap_), "cudaFreeMipmappedArray", device_.log());
        } else if (!levels_.empty()) {
            check_quietly(cudaFreeArray(levels_[0]), "cudaFreeArray", device_.log());
        }
    }

    void allocate() {
        if (shape().geometry == Geometry::linear_memory) {
            memory_ = device_.make_buffer(shape().bytes());
            return;
        }
        const ArrayInfo array = array_resource({}, shape()).array;
        const cudaChannelFormatDesc channels = channel_description(*array.texel);
        const cudaExtent extent{array.size.width, array.size.height, array.size.depth};
        const unsigned flags = cudaArraySurfaceLoadStore | (array.layered ? cudaArrayLayered : 0) |
                               (array.cubemap ? cudaArrayCubemap : 0);
        if (array.levels > 1) {
            TEXSCOPE_CUDA(cudaMallocMipmappedArray, &mipmap_, &channels, extent, array.levels,
                          flags);
        } else {
            cudaArray_t only = nullptr;
            TEXSCOPE_CUDA(cudaMalloc3DArray, &only, &channels, extent, flags);
            levels_ = {only};
        }
        ++device_.tally().living_handles;
        for (int level = 0; mipmap_ != nullptr && level < array.levels; ++level)
            TEXSCOPE_CUDA(cudaGetMipmappedArrayLevel, &levels_.emplace_back(), mipmap_, level);
        upload(Image(shape()));
    }

    void upload(const Image& image) override {
        device_.queue().drain();
        copy_levels(const_cast<u8*>(image.bytes().data()), true);
        TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
    }
    void read_all(u8* out) override {
        device_.queue().drain();
        copy_levels(out, false);
        TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
    }
    void copy_all_to(u64 address) override { copy_levels(reinterpret_cast<u8*>(address), false); }
    void copy_from(u64 address) override { copy_levels(reinterpret_cast<u8*>(address), true); }

    void read(const Region& region, u8* out) override {
        const Region dense{region.origin, region.size};
        std::vector<u8> rows(dense.size.area() * shape().format->texel_bytes());
        device_.queue().drain();
        copy_to(reinterpret_cast<u64>(rows.data()), dense);
        TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
        copy_region(rows.data(), {shape().format, dense.size}, {{}, region.size, region.stride},
                    out);
    }

    void copy_to(u64 address, const Region& region) override {
        const std::size_t texel = shape().format->texel_bytes();
        const std::size_t row = region.size.width * texel;
        u8* out = reinterpret_cast<u8*>(address);
        if (memory_) {
            const u64 start =
                memory_->address() + shape().offset_of({region.origin.x, region.origin.y});
            TEXSCOPE_CUDA(cudaMemcpy2DAsync, out, row, reinterpret_cast<void*>(start),
                          shape().row_bytes(), row, region.size.height, cudaMemcpyDefault);
            return;
        }
        const int height = shape().size.height;
        for (int y = region.origin.y, end = y + region.size.height; y < end;) {
            const int rows = std::min(end - y, height - y % height);
            cudaMemcpy3DParms copy{};
            copy.srcArray = levels_[0];
            copy.srcPos = {static_cast<u64>(region.origin.x), static_cast<u64>(y % height),
                           static_cast<u64>(y / height)};
            copy.dstPtr = {out, row, static_cast<u64>(region.size.width), static_cast<u64>(rows)};
            copy.extent = {copy.dstPtr.xsize, copy.dstPtr.ysize, 1};
            copy.kind = cudaMemcpyDefault;
            TEXSCOPE_CUDA(cudaMemcpy3DAsync, &copy);
            out += rows * row;
            y += rows;
        }
    }

    u64 texture_handle(const Sampler& sampler, int view) override {
        auto& [object, made_with] = textures_.at(view);
        if (object && sampler == made_with) return object->handle();
        device_.queue().drain();
        object = make_object(ResourceKind::texture, {.sampler = sampler}, shape().levels);
        made_with = sampler;
        return object->handle();
    }
    u64 surface_handle(int view) override {
        std::unique_ptr<Object>& object = surfaces_.at(view);
        if (!object) object = make_object(ResourceKind::surface, {}, 1);
        return object->handle();
    }

    /// Several levels are always all of them.
    std::unique_ptr<Object> make_object(ResourceKind kind, const View& view, int levels) override {
        const TexelLayout layout = shape().format->layout;
        cudaResourceDesc resource{};
        if (memory_) {
            resource = memory_description(memory_->address(), {layout, {shape().size.area()}});
        } else if (levels > 1) {
            resource.resType = cudaResourceTypeMipmappedArray;
            resource.res.mipmap.mipmap = mipmap_;
        } else {
            resource.resType = cudaResourceTypeArray;
            resource.res.array.array = levels_.at(view.level);
        }
        return make_cuda_object(device_, kind, resource, layout, view);
    }

    std::vector<Words> sample(const Sampler& sampler, std::span<const Coordinates> at,
                              const FetchForm& form) override {
        return sample_texture(device_, texture_handle(sampler, 0), shape(), sampler, at, form);
    }
    Statistics measure(const HistogramRange& range) override {
        return measure_rows(download().bytes().data(), shape(), range);
    }
    Difference compare(Texture& other, int channels) override {
        return compare_on_host(*this, other, channels);
    }

  private:
    /// `packed` is in the host's memory or the device's.
    void copy_levels(u8* packed, bool inwards) {
        if (memory_) {
            u8* const own = reinterpret_cast<u8*>(memory_->address());
            TEXSCOPE_CUDA(cudaMemcpyAsync, inwards ? own : packed, inwards ? packed : own,
                          shape().bytes(), cudaMemcpyDefault);
        }
        for (int level = 0; level < std::ssize(levels_); ++level) {
            const Shape own = shape().level(level);
            cudaMemcpy3DParms copy{};
            copy.extent = {static_cast<u64>(own.size.width), static_cast<u64>(own.size.height),
                           static_cast<u64>(own.depth)};
            (inwards ? copy.dstArray : copy.srcArray) = levels_[level];
            (inwards ? copy.srcPtr : copy.dstPtr) =
                cudaPitchedPtr{packed + shape().level_offset(level), own.row_bytes(),
                               copy.extent.width, copy.extent.height};
            copy.kind = cudaMemcpyDefault;
            TEXSCOPE_CUDA(cudaMemcpy3DAsync, &copy);
        }
    }

    CudaDevice& device_;
    std::unique_ptr<Buffer> memory_;
    cudaMipmappedArray_t mipmap_ = nullptr;
    std::vector<cudaArray_t> levels_;
    std::array<std::pair<std::unique_ptr<Object>, Sampler>, limits::bound_textures> textures_;
    std::array<std::unique_ptr<Object>, limits::bound_textures> surfaces_;
};

}  // namespace

std::unique_ptr<Texture> make_cuda_array(CudaDevice& device, const Shape& shape) {
    auto array = std::make_unique<CudaArray>(device, shape);
    array->allocate();
    return array;
}

}  // namespace texscope::cuda
