// CUDA C++ for a host compiler: the keywords, the built-in variables and the loop over threads.
#pragma once

#include "core/cpu_abi.h"
#include "texscope/cpu/math_cache.h"
#include "texscope/standard_names.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __builtin_assume(...) ((void)0)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
// Each block runs from start to end on one CPU thread.
#define __shared__ thread_local

#include "texscope/cpu/vector_types.h"

static __thread uint3 threadIdx, blockIdx;
static __thread dim3 blockDim(0, 0, 0), gridDim(0, 0, 0);
constexpr int warpSize = 32;

namespace texscope::cpu {

static __thread const Launch* launch;
/// A copy of Services::fetchers, so that a fetch needs no thread-local lookup.
static const Fetcher* fetchers;

inline const Services& services() { return *launch->services; }

/// `extern __shared__ T name[];` becomes a reference that is initialised from this.
struct DynamicShared {
    template <class Array>
    operator Array&() const {
        return *static_cast<Array*>(services().dynamic_shared());
    }
};

template <int... Index>
struct Indices {};

template <int Count, int... Index>
struct CountTo : CountTo<Count - 1, Count - 1, Index...> {};

template <int... Index>
struct CountTo<0, Index...> {
    using Type = Indices<Index...>;
};

/// How the threads of a block depend on each other.
enum class Cooperation { none, shared_memory, waiting };

/// The kernel is inlined here with its arguments by value, so that the compiler can hoist work that
/// is the same for a whole launch or row.
template <auto Kernel, class... Parameters>
void run_side_by_side(const Launch shape, u32 left, u32 right, u32 row, Parameters... arguments) {
    hoist_math_cache();
    for (u32 y = 0; y < shape.block_y; ++y) {
        for (u32 column = left; column < right; ++column) {
            for (u32 x = 0; x < shape.block_x; ++x) {
                blockDim = {shape.block_x, shape.block_y, 1};
                blockIdx = {column, row, 0};
                threadIdx = {x, y, 0};
                Kernel(arguments...);
            }
        }
    }
}

template <auto Kernel, Cooperation Threads, class... Parameters, int... Index>
void run_range(u64 first, u64 end, void (*)(Parameters...), Indices<Index...>) {
    const Launch shape = *launch;
    gridDim = {shape.grid_x, shape.grid_y, 1};
    blockDim = {shape.block_x, shape.block_y, 1};
    // Memory is fastest along rows, so independent blocks run side by side, 256 threads wide.
    const u32 most = Threads == Cooperation::none ? 1 + 255 / shape.block_x : 1;
    for (u64 block = first; block < end;) {
        const u32 left = block % shape.grid_x;
        const u32 row = block / shape.grid_x;
        u32 count = shape.grid_x - left < most ? shape.grid_x - left : most;
        if (count > end - block) count = end - block;
        if constexpr (Threads == Cooperation::waiting) {
            blockIdx = {left, row, 0};
            services().run_fibers(shape.block_x * shape.block_y, [](int thread) {
                threadIdx = {thread % blockDim.x, thread / blockDim.x, 0};
                Kernel(*static_cast<Parameters*>(launch->arguments[Index])...);
            });
        } else {
            run_side_by_side<Kernel, Parameters...>(
                shape, left, left + count, row,
                *static_cast<Parameters*>(shape.arguments[Index])...);
        }
        block += count;
    }
}

template <class... Parameters>
typename CountTo<sizeof...(Parameters)>::Type indices_of(void (*)(Parameters...)) {
    return {};
}

template <auto Kernel, Cooperation Threads>
void run_blocks(const Launch* given, u64 first, u64 count) {
    launch = given;
    if (fetchers == nullptr) __atomic_store_n(&fetchers, services().fetchers, __ATOMIC_RELAXED);
    run_range<Kernel, Threads>(first, first + count, Kernel, indices_of(Kernel));
}

}  // namespace texscope::cpu
