// CUDA for clang, where there is no CUDA Toolkit: the keywords, the built-in variables, and all of
// the API that kernels can use then. The PTX is for the CPU device only.
#pragma once

#define __CUDACC__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#define __managed__ __device__
#define __grid_constant__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(...)
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

/// Clang's PTX does not say what was inlined where. A function without lines of its own gets those
/// of its call, so that a finding names the user's line.
#define TEXSCOPE_BEGIN_LIBRARY \
    _Pragma("clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))")
#define TEXSCOPE_END_LIBRARY _Pragma("clang attribute pop")
/// For the device alone, so that it overloads a function of the C library's with the same name.
#define TEXSCOPE_API static __device__ __forceinline__

#include <__clang_cuda_builtin_vars.h>

using size_t = unsigned long;

TEXSCOPE_BEGIN_LIBRARY
#include "texscope/clang/vector_types.h"
// These need the vector types.
#include "texscope/clang/intrinsics.h"
#include "texscope/clang/math.h"
#include "texscope/clang/synchronization.h"
#include "texscope/clang/textures.h"

#define TEXSCOPE_BUILTIN_CONVERSIONS(name)                                                   \
    __device__ inline __cuda_builtin_##name##_t::operator dim3() const { return {x, y, z}; } \
    __device__ inline __cuda_builtin_##name##_t::operator uint3() const { return {x, y, z}; }
TEXSCOPE_BUILTIN_CONVERSIONS(threadIdx)
TEXSCOPE_BUILTIN_CONVERSIONS(blockIdx)
TEXSCOPE_BUILTIN_CONVERSIONS(blockDim)
TEXSCOPE_BUILTIN_CONVERSIONS(gridDim)
#undef TEXSCOPE_BUILTIN_CONVERSIONS

extern "C" __device__ int printf(const char* format, ...);
extern "C" __device__ void* malloc(size_t bytes);
extern "C" __device__ void free(void* memory);
TEXSCOPE_API void* memcpy(void* to, const void* from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}
TEXSCOPE_API void* memset(void* to, int byte, size_t bytes) {
    return __builtin_memset(to, byte, bytes);
}
TEXSCOPE_END_LIBRARY
