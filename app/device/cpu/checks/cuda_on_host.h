// Enough of CUDA C++ for a host compiler to build app/instrument/runtime, so that the CPU device
// has the very checks that a GPU has. Each thread is a warp of its own there.
// Define TEXSCOPE_CUDA_UNIT as the file to build, and include this.
#pragma once

// That code is written for nvcc's warnings and pragmas.
#pragma GCC system_header

#include <chrono>
#include <cmath>
#include <utility>

#include "core/portable.h"

#define __device__
#define __global__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ inline __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))

namespace texscope::instrument {

template <class T>
struct Triple {
    T x, y, z;
};
using float3 = Triple<float>;
using int3 = Triple<int>;
struct alignas(16) uint4 {
    u32 x, y, z, w;
};

inline thread_local constinit Triple<u32> threadIdx{}, blockIdx{}, blockDim{1, 1, 1},
    gridDim{1, 1, 1};

/// The ranges that generic addresses can lie in.
struct Window {
    u64 start, bytes;
    bool holds(const void* address) const { return reinterpret_cast<u64>(address) - start < bytes; }
};
inline thread_local constinit Window shared_window{}, local_window{}, constant_window{};

inline bool __isShared(const void* address) { return shared_window.holds(address); }
inline bool __isLocal(const void* address) { return local_window.holds(address); }
inline bool __isConstant(const void* address) { return constant_window.holds(address); }
inline u64 __cvta_generic_to_shared(const void* address) {
    return reinterpret_cast<u64>(address) - shared_window.start;
}
inline void* __cvta_shared_to_generic(u64 offset) {
    return reinterpret_cast<void*>(shared_window.start + offset);
}

template <class A, class B>
std::common_type_t<A, B> min(A a, B b) {
    return static_cast<std::common_type_t<A, B>>(a) < b ? a : b;
}
template <class A, class B>
std::common_type_t<A, B> max(A a, B b) {
    return static_cast<std::common_type_t<A, B>>(a) < b ? b : a;
}
inline int __ffs(u32 bits) { return __builtin_ffs(bits); }
inline int __popc(u32 bits) { return __builtin_popcount(bits); }
inline u32 __float_as_uint(float value) { return bits_as<u32>(value); }
inline float __fdividef(float a, float b) { return a / b; }
inline float __log2f(float value) { return std::log2(value); }

inline u32 __activemask() {
    return 1U << ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
}
inline u32 __shfl_sync(u32 /*lanes*/, u32 value, int /*source*/) { return value; }
inline u32 __ballot_sync(u32 lanes, bool holds) { return holds ? lanes : 0; }
/// Only texscope_enter_block has barriers, and it is called before any thread starts.
inline void __syncthreads() {}
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

template <class T>
T __ldg(const T* address) {
    return *address;
}
template <class T>
T __ldca(const T* address) {
    return __atomic_load_n(address, __ATOMIC_RELAXED);
}

/// A block runs on one core, so its own records need no locked instruction, which is slow.
inline thread_local constinit Window private_window{};

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
    return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);
}
template <class T>
T atomicOr(T* address, std::type_identity_t<T> value) {
    return __atomic_fetch_or(address, value, __ATOMIC_SEQ_CST);
}
template <class T>
T atomicExch(T* address, std::type_identity_t<T> value) {
    if (private_window.holds(address)) return std::exchange(*address, value);
    return __atomic_exchange_n(address, value, __ATOMIC_SEQ_CST);
}
template <class T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
    if (private_window.holds(address))
        return std::exchange(*address, *address == expected ? value : *address);
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
    return expected;
}
template <class T>
T atomicMin(T* address, std::type_identity_t<T> value) {
    T seen = __ldca(address);
    while (value < seen && !__atomic_compare_exchange_n(address, &seen, value, true,
                                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    return seen;
}
template <class T>
T atomicMax(T* address, std::type_identity_t<T> value) {
    T seen = __ldca(address);
    while (value > seen && !__atomic_compare_exchange_n(address, &seen, value, true,
                                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    return seen;
}

inline u64 global_nanoseconds() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace texscope::instrument

#include TEXSCOPE_CUDA_UNIT

#undef __align__
#undef __noinline__
#undef __forceinline__
#undef __constant__
#undef __global__
#undef __device__
