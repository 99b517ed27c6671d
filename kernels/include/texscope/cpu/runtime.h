// CUDA C++ for a host compiler: the keywords, the built-in variables and the loop over threads.
#pragma once

#include "core/cpu_abi.h"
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
// A block runs from start to end on one thread.
#define __shared__ thread_local

#include "texscope/cpu/vector_types.h"

static __thread uint3 threadIdx, blockIdx;
static __thread dim3 blockDim(0, 0, 0), gridDim(0, 0, 0);
constexpr int warpSize = 32;

namespace texscope::cpu {

static __thread const Launch* launch;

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

template <auto Kernel, class... Parameters, int... Index>
__forceinline__ void call_with(void* const* arguments, void (*)(Parameters...), Indices<Index...>) {
    Kernel(*static_cast<Parameters*>(arguments[Index])...);
}

template <auto Kernel, class... Parameters>
__forceinline__ void call(void* const* arguments, void (*kernel)(Parameters...)) {
    call_with<Kernel>(arguments, kernel, typename CountTo<sizeof...(Parameters)>::Type{});
}

template <auto Kernel, bool WaitsForOthers>
void run_blocks(const Launch* given, u64 first, u64 count) {
    launch = given;
    const Launch shape = *given;
    gridDim = {shape.grid_x, shape.grid_y, 1};
    blockDim = {shape.block_x, shape.block_y, 1};
    for (u64 block = first; block < first + count; ++block) {
        blockIdx = {static_cast<u32>(block % shape.grid_x), static_cast<u32>(block / shape.grid_x),
                    0};
        if constexpr (WaitsForOthers) {
            services().run_fibers(shape.block_x * shape.block_y, [](int thread) {
                threadIdx = {thread % blockDim.x, thread / blockDim.x, 0};
                call<Kernel>(launch->arguments, Kernel);
            });
        } else {
            for (u32 y = 0; y < shape.block_y; ++y) {
                for (u32 x = 0; x < shape.block_x; ++x) {
                    threadIdx = {x, y, 0};
                    call<Kernel>(shape.arguments, Kernel);
                }
            }
        }
    }
}

}  // namespace texscope::cpu
