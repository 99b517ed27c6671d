// texscope's own GPU work. Each kernel takes any 1D grid of blocks of tool_threads threads.
#include "core/image/array_kind.h"
#include "core/image/statistics.h"
#include "core/sampler/sampler.h"

using namespace texscope;

constexpr int tool_threads = 256;

struct SurfaceView {
    cudaSurfaceObject_t surface;
    int width, height;
    TexelLayout layout;
};

struct RegionView {
    int left, top, width, height, stride, taken_width, taken_height;
};

__device__ __forceinline__ uint4 read_bits(const SurfaceView& view, int x, int y) {
    switch (view.layout.bytes()) {
        case 1: return {surf2Dread<u8>(view.surface, x, y)};
        case 2: return {surf2Dread<u16>(view.surface, x * 2, y)};
        case 4: return {surf2Dread<u32>(view.surface, x * 4, y)};
        case 8: {
            const uint2 pair = surf2Dread<uint2>(view.surface, x * 8, y);
            return {pair.x, pair.y};
        }
        default: return surf2Dread<uint4>(view.surface, x * 16, y);
    }
}

__device__ __forceinline__ Words read_texel(const SurfaceView& view, int x, int y) {
    const uint4 bits = read_bits(view, x, y);
    if (view.layout.channel_bytes == 4) return {{bits.x, bits.y, bits.z, bits.w}};
    if (view.layout.channel_bytes == 2)
        return {{bits.x & 0xffff, bits.x >> 16, bits.y & 0xffff, bits.y >> 16}};
    return {{bits.x & 255, bits.x >> 8 & 255, bits.x >> 16 & 255, bits.x >> 24}};
}

template <class Visit>
__device__ __forceinline__ void for_each_texel(int width, int height, Visit visit) {
    for (int y = blockIdx.x; y < height; y += gridDim.x) {
#pragma unroll 4
        for (int x = threadIdx.x; x < width; x += tool_threads) visit(x, y);
    }
}

/// Merges all threads' values in the block. The result is valid only in thread 0.
template <class T>
__device__ T merge_block(const T& mine) {
    __shared__ u64 memory[tool_threads * sizeof(T) / 8];
    T* const all = reinterpret_cast<T*>(memory);
    __syncthreads();
    all[threadIdx.x] = mine;
    for (int half = tool_threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) all[threadIdx.x].merge(all[threadIdx.x + half]);
    }
    return all[threadIdx.x];
}

extern "C" __global__ void clear(SurfaceView view) {
    const int row_bytes = view.width * view.layout.bytes();
    const int wide = row_bytes / 16;
    for_each_texel(wide + row_bytes % 16, view.height, [&](int x, int y) {
        if (x < wide) {
            surf2Dwrite(uint4{}, view.surface, x * 16, y);
        } else {
            surf2Dwrite(u8{0}, view.surface, wide * 15 + x, y);
        }
    });
}

extern "C" __global__ void take_region(SurfaceView view, RegionView region, u8* out) {
    for_each_texel(region.taken_width, region.taken_height, [&](int x, int y) {
        const uint4 bits =
            read_bits(view, region.left + x * region.stride, region.top + y * region.stride);
        memcpy(out + (u64(y) * region.taken_width + x) * view.layout.bytes(), &bits,
               view.layout.bytes());
    });
}

extern "C" __global__ void take_marks(const u8* marks, int width, RegionView region, u8* out) {
    for_each_texel(region.taken_width, region.taken_height, [&](int x, int y) {
        u8 merged = 0;
        for (int row = y * region.stride; row < min((y + 1) * region.stride, region.height);
             ++row) {
            for (int column = x * region.stride;
                 column < min((x + 1) * region.stride, region.width); ++column) {
                merged |= marks[u64(region.top + row) * width + region.left + column];
            }
        }
        out[u64(y) * region.taken_width + x] = merged;
    });
}

template <class T>
__device__ T fetch_with_gradients(cudaTextureObject_t texture, Geometry geometry, Coordinates at,
                                  const float (&along)[2][3]) {
    const float4 dx{along[0][0], along[0][1], along[0][2], 0};
    const float4 dy{along[1][0], along[1][1], along[1][2], 0};
    switch (geometry) {
        case Geometry::line: return tex1DGrad<T>(texture, at.x, dx.x, dy.x);
        case Geometry::volume: return tex3DGrad<T>(texture, at.x, at.y, at.z, dx, dy);
        case Geometry::lines: return tex1DLayeredGrad<T>(texture, at.x, at.layer, dx.x, dy.x);
        case Geometry::planes:
            return tex2DLayeredGrad<T>(texture, at.x, at.y, at.layer, {dx.x, dx.y}, {dy.x, dy.y});
        case Geometry::cube: return texCubemapGrad<T>(texture, at.x, at.y, at.z, dx, dy);
        case Geometry::cubes:
            return texCubemapLayeredGrad<T>(texture, at.x, at.y, at.z, at.layer, dx, dy);
        default: return tex2DGrad<T>(texture, at.x, at.y, {dx.x, dx.y}, {dy.x, dy.y});
    }
}

template <class T>
__device__ T fetch_at(cudaTextureObject_t texture, Geometry geometry, bool has_levels,
                      const FetchForm& form, Coordinates at) {
    if (form.kind == FetchForm::Kind::gather)
        return tex2Dgather<T>(texture, at.x, at.y, form.channel);
    if (form.kind == FetchForm::Kind::gradients)
        return fetch_with_gradients<T>(texture, geometry, at, form.along);
    switch (geometry) {
        case Geometry::line: return tex1DLod<T>(texture, at.x, at.level);
        case Geometry::volume: return tex3DLod<T>(texture, at.x, at.y, at.z, at.level);
        case Geometry::lines: return tex1DLayeredLod<T>(texture, at.x, at.layer, at.level);
        case Geometry::planes: return tex2DLayeredLod<T>(texture, at.x, at.y, at.layer, at.level);
        case Geometry::cube: return texCubemapLod<T>(texture, at.x, at.y, at.z, at.level);
        case Geometry::cubes:
            return texCubemapLayeredLod<T>(texture, at.x, at.y, at.z, at.layer, at.level);
        case Geometry::linear_memory: return tex1Dfetch<T>(texture, at.layer);
        default:
            return has_levels ? tex2DLod<T>(texture, at.x, at.y, at.level)
                              : tex2D<T>(texture, at.x, at.y);
    }
}

extern "C" __global__ void sample(cudaTextureObject_t texture, Geometry geometry, bool has_levels,
                                  FetchForm form, bool floats, const Coordinates* at, int count,
                                  Words* out) {
    for (int i = blockIdx.x * tool_threads + threadIdx.x; i < count;
         i += gridDim.x * tool_threads) {
        out[i] = floats
                     ? bits_as<Words>(fetch_at<float4>(texture, geometry, has_levels, form, at[i]))
                     : bits_as<Words>(fetch_at<uint4>(texture, geometry, has_levels, form, at[i]));
    }
}

/// Leaves four partial results for each block, and adds to `histogram`.
extern "C" __global__ void measure(SurfaceView view, HistogramRange range,
                                   ChannelStatistics* partials, u32* histogram) {
    __shared__ u32 bins[4 * histogram_bins];
    for (int i = threadIdx.x; i < 4 * histogram_bins; i += tool_threads) bins[i] = 0;
    __syncthreads();
    const double bins_per_unit = histogram_bins / (range.high - range.low);
    ChannelStatistics mine[4];
    for_each_texel(view.width, view.height, [&](int x, int y) {
        const Words stored = read_texel(view, x, y);
#pragma unroll
        for (int c = 0; c < 4; ++c) {
            if (c >= view.layout.channels) break;
            const double value = channel_value(view.layout, stored.word[c]);
            const int bin = mine[c].add(value) ? histogram_bin(value, range, bins_per_unit) : -1;
            if (bin >= 0) atomicAdd(&bins[c * histogram_bins + bin], 1U);
        }
    });
#pragma unroll
    for (int c = 0; c < 4; ++c) {
        const ChannelStatistics merged = merge_block(mine[c]);
        if (threadIdx.x == 0) partials[blockIdx.x * 4 + c] = merged;
    }
    for (int i = threadIdx.x; i < 4 * histogram_bins; i += tool_threads) {
        if (bins[i] != 0) atomicAdd(&histogram[i], bins[i]);
    }
}

/// Leaves one partial result for each block.
extern "C" __global__ void compare(SurfaceView a, SurfaceView b, int channels,
                                   Difference* partials) {
    Difference mine;
    for_each_texel(a.width, a.height, [&](int x, int y) {
        mine.add(u64(y) * a.width + x, a.layout, read_texel(a, x, y), b.layout, read_texel(b, x, y),
                 channels);
    });
    mine = merge_block(mine);
    if (threadIdx.x == 0) partials[blockIdx.x] = mine;
}
