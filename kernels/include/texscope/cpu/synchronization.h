// Barriers, warp operations and atomics.
#pragma once

#include "texscope/cpu/runtime.h"

namespace texscope::cpu {

/// Restores threadIdx after a wait, during which the block's other threads overwrite it.
struct Waiting {
    uint3 own = threadIdx;
    ~Waiting() { threadIdx = own; }
};

inline Votes barrier(int vote) {
    const Waiting waiting;
    return services().barrier(vote);
}

inline int own_lane() { return (threadIdx.y * blockDim.x + threadIdx.x) % 32; }

/// The value that each lane of the warp contributed.
template <class T>
struct Warp {
    static_assert(sizeof(T) <= 8, "warp operations take at most 64 bits");
    u64 values[32];
    u32 present;

    Warp(unsigned lanes, T value) {
        u64 bits = 0;
        __builtin_memcpy(&bits, &value, sizeof value);
        const Waiting waiting;
        present = services().exchange(lanes, bits, values);
    }

    T of(int lane) const {
        T value;
        __builtin_memcpy(static_cast<void*>(&value), &values[lane], sizeof value);
        return value;
    }

    template <class Test>
    u32 lanes_where(Test test) const {
        u32 lanes = 0;
        for (int lane = 0; lane < 32; ++lane)
            lanes |= u32{(present >> lane & 1) != 0 && test(values[lane])} << lane;
        return lanes;
    }

    template <class Combine>
    T reduce(Combine combine) const {
        T result = of(own_lane());
        for (int lane = 0; lane < 32; ++lane) {
            if (lane != own_lane() && (present >> lane & 1) != 0)
                result = combine(result, of(lane));
        }
        return result;
    }
};

/// `offset` is the source lane's position in this lane's segment of `width` lanes. If it is outside
/// the segment, the lane keeps its own value.
template <class T>
T shuffle(unsigned lanes, T value, int offset, int width) {
    const Warp<T> warp(lanes, value);
    return offset >= 0 && offset < width ? warp.of(own_lane() / width * width + offset) : value;
}

/// Applies `change` atomically and returns the value before.
template <class T, class Change>
T update(T* address, Change change) {
    T before;
    __atomic_load(address, &before, __ATOMIC_RELAXED);
    for (T after = change(before); !__atomic_compare_exchange(
             address, &before, &after, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);) {
        after = change(before);
    }
    return before;
}

template <class T>
struct Same {
    using Type = T;
};

}  // namespace texscope::cpu

inline void __syncthreads() { texscope::cpu::barrier(0); }
inline int __syncthreads_count(int holds) { return texscope::cpu::barrier(holds).in_favour; }
inline int __syncthreads_or(int holds) { return __syncthreads_count(holds) > 0; }
inline int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }

inline void __syncwarp(unsigned lanes = ~0U) { texscope::cpu::Warp<int>(lanes, 0); }
inline __attribute__((noinline)) unsigned __activemask() {
    const texscope::cpu::Waiting waiting;
    return texscope::cpu::services().active_lanes(
        reinterpret_cast<texscope::u64>(__builtin_return_address(0)));
}
inline unsigned __ballot_sync(unsigned lanes, int holds) {
    return texscope::cpu::Warp<int>(lanes, holds).lanes_where([](texscope::u64 bits) {
        return bits != 0;
    });
}
inline int __any_sync(unsigned lanes, int holds) { return __ballot_sync(lanes, holds) != 0; }
inline int __all_sync(unsigned lanes, int holds) { return __ballot_sync(lanes, !holds) == 0; }

template <class T>
unsigned __match_any_sync(unsigned lanes, T value) {
    const texscope::cpu::Warp<T> warp(lanes, value);
    return warp.lanes_where(
        [&](texscope::u64 bits) { return bits == warp.values[texscope::cpu::own_lane()]; });
}
template <class T>
T __shfl_sync(unsigned lanes, T value, int source, int width = 32) {
    return texscope::cpu::shuffle(lanes, value, source & (width - 1), width);
}
template <class T>
T __shfl_up_sync(unsigned lanes, T value, unsigned by, int width = 32) {
    return texscope::cpu::shuffle(lanes, value,
                                  texscope::cpu::own_lane() % width - static_cast<int>(by), width);
}
template <class T>
T __shfl_down_sync(unsigned lanes, T value, unsigned by, int width = 32) {
    return texscope::cpu::shuffle(lanes, value,
                                  texscope::cpu::own_lane() % width + static_cast<int>(by), width);
}
template <class T>
T __shfl_xor_sync(unsigned lanes, T value, int bits, int width = 32) {
    // Earlier segments may be read, later ones may not.
    const int source = texscope::cpu::own_lane() ^ (bits & 31);
    return texscope::cpu::shuffle(
        lanes, value, source / width <= texscope::cpu::own_lane() / width ? source : -1, 32);
}

// `a` is the value in memory and `b` the argument.
#define TEXSCOPE_ATOMIC(name, result)                                            \
    template <class T>                                                           \
    T name(T* address, typename texscope::cpu::Same<T>::Type b) {                \
        return texscope::cpu::update(address, [=](T a) -> T { return result; }); \
    }                                                                            \
    template <class T>                                                           \
    T name##_block(T* address, typename texscope::cpu::Same<T>::Type b) {        \
        return name(address, b);                                                 \
    }
#define TEXSCOPE_ATOMIC_AND_REDUCTION(name, reduction, result)                               \
    TEXSCOPE_ATOMIC(name, result)                                                            \
    template <class T>                                                                       \
    T reduction(unsigned lanes, T value) {                                                   \
        return texscope::cpu::Warp<T>(lanes, value).reduce([](T a, T b) { return result; }); \
    }
TEXSCOPE_ATOMIC_AND_REDUCTION(atomicAdd, __reduce_add_sync, a + b)
TEXSCOPE_ATOMIC_AND_REDUCTION(atomicMin, __reduce_min_sync, a < b ? a : b)
TEXSCOPE_ATOMIC_AND_REDUCTION(atomicMax, __reduce_max_sync, a < b ? b : a)
TEXSCOPE_ATOMIC_AND_REDUCTION(atomicAnd, __reduce_and_sync, a& b)
TEXSCOPE_ATOMIC_AND_REDUCTION(atomicOr, __reduce_or_sync, a | b)
TEXSCOPE_ATOMIC_AND_REDUCTION(atomicXor, __reduce_xor_sync, a ^ b)
TEXSCOPE_ATOMIC(atomicSub, a - b)
TEXSCOPE_ATOMIC(atomicInc, a >= b ? 0 : a + 1)
TEXSCOPE_ATOMIC(atomicDec, a == 0 || a > b ? b : a - 1)
#undef TEXSCOPE_ATOMIC_AND_REDUCTION
#undef TEXSCOPE_ATOMIC

template <class T>
T atomicExch(T* address, typename texscope::cpu::Same<T>::Type value) {
    T before;
    __atomic_exchange(address, &value, &before, __ATOMIC_SEQ_CST);
    return before;
}

template <class T>
T atomicCAS(T* address, typename texscope::cpu::Same<T>::Type expected,
            typename texscope::cpu::Same<T>::Type value) {
    __atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_SEQ_CST,
                              __ATOMIC_SEQ_CST);
    return expected;
}
