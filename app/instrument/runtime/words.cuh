// Ways to read device memory.
#pragma once

#include "instrument/records.h"

#define TEXSCOPE_INLINE __device__ __forceinline__
#define TEXSCOPE_RARE __device__ __noinline__
/// A function that the passes insert calls to.
#define TEXSCOPE_BODY extern "C" __device__ __noinline__

namespace texscope::instrument {

template <class T>
TEXSCOPE_INLINE T* at(u64 address) {
    // __cvta_global_to_generic would say more, but can send nvcc 13.0 into an endless loop.
    return reinterpret_cast<T*>(address);
}

/// May give an old value, but leaves no trace outside this multiprocessor. A word that all threads
/// look at would otherwise limit the kernel's speed.
template <class T>
TEXSCOPE_INLINE T cached(const T& word) {
    return __ldca(&word);
}

template <class T>
TEXSCOPE_INLINE T fresh(const T& word) {
    return static_cast<const volatile T&>(word);
}

#ifdef __CUDACC__
TEXSCOPE_INLINE u64 global_nanoseconds() {
    u64 now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
#endif

}  // namespace texscope::instrument
