// texscope's own GPU work. Each kernel takes any 1D grid of blocks of tool_threads threads.
#include "core/image/statistics.h"
#include "texscope/hits.h"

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

extern "C" __global__ void sample(cudaTextureObject_t texture, bool floats, const float2* at,
                                  int count, Words* out) {
    for (int i = blockIdx.x * tool_threads + threadIdx.x; i < count;
         i += gridDim.x * tool_threads) {
        out[i] = floats ? bits_as<Words>(tex2D<float4>(texture, at[i].x, at[i].y))
                        : bits_as<Words>(tex2D<uint4>(texture, at[i].x, at[i].y));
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

/// Checks one texel's two write stamps for coverage and conflicts, and clears the one in `writers`.
__device__ void scan_texel(const CoverageScan& scan, int x, int y, u32 own, bool has_writers,
                           Coverage& coverage) {
    const WatchedTexture& watched = scan.watched;
    const u64 index = u64(y) * watched.width + x;
    u64* const writers = reinterpret_cast<u64*>(watched.writers);
    u8* const marks = reinterpret_cast<u8*>(watched.marks);
    const u64 other = has_writers ? writers[index] : 0;
    if (other != 0) writers[index] = 0;
    coverage.add(x, y, watched.width, own != 0 || other != 0);
    if (own == 0 && other == 0) marks[index] |= mark_unwritten;
    Clash clash;
    if (own == 0 || other == 0 || !find_clash(scan, x, y, own, other, clash)) return;
    if (clash.check == Check::conflict) marks[index] |= mark_conflict;
    add_hit(scan.sites, clash.site, clash.check, clash.occurrence);
}

extern "C" __global__ void scan_coverage(CoverageScan scan) {
    const WatchedTexture& watched = scan.watched;
    const bool has_writers = *reinterpret_cast<const u32*>(watched.has_writers) != 0;
    u32* const own = reinterpret_cast<u32*>(watched.fast_path.own_writes);
    const u64 pitch = watched.fast_path.own_pitch;
    Coverage mine;
    if (has_writers || own == nullptr) {
        for_each_texel(watched.width, watched.height, [&](int x, int y) {
            const u32 stamp = own != nullptr ? own[y * pitch + x] : 0;
            if (stamp != 0) own[y * pitch + x] = 0;
            scan_texel(scan, x, y, stamp, has_writers, mine);
        });
    } else {
        for_each_texel(pitch / 4, watched.height, [&](int group, int y) {
            uint4& four = *reinterpret_cast<uint4*>(own + y * pitch + 4 * group);
            const uint4 loaded = four;
            const u32 stamps[] = {loaded.x, loaded.y, loaded.z, loaded.w};
            // Make the store depend on the load: an unconditional store stalls the cache, and takes
            // five times as long.
            if ((loaded.x | loaded.y | loaded.z | loaded.w) != 0) four = {};
            if (min(min(stamps[0], stamps[1]), min(stamps[2], stamps[3])) != 0)
                return mine.merge({0, ~u64{0}, 4 * group, y, 4 * group + 3, y});
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                if (4 * group + i < watched.width)
                    scan_texel(scan, 4 * group + i, y, stamps[i], false, mine);
            }
        });
    }
    mine = merge_block(mine);
    if (threadIdx.x != 0) return;
    Coverage* const total = reinterpret_cast<Coverage*>(scan.coverage);
    if (mine.unwritten > 0) {
        atomicAdd(&total->unwritten, mine.unwritten);
        atomicMin(&total->first_unwritten, mine.first_unwritten);
    }
    atomicMin(&total->left, mine.left);
    atomicMin(&total->top, mine.top);
    atomicMax(&total->right, mine.right);
    atomicMax(&total->bottom, mine.bottom);
}
