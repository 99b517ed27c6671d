// Barriers, warp operations and atomics. __syncthreads is built into clang.
#pragma once

TEXSCOPE_API int __syncthreads_count(int holds) { return __nvvm_bar0_popc(holds); }
TEXSCOPE_API int __syncthreads_or(int holds) { return __nvvm_bar0_or(holds); }
TEXSCOPE_API int __syncthreads_and(int holds) { return __nvvm_bar0_and(holds); }
TEXSCOPE_API void __threadfence() { __nvvm_membar_gl(); }
TEXSCOPE_API void __threadfence_block() { __nvvm_membar_cta(); }
TEXSCOPE_API void __threadfence_system() { __nvvm_membar_sys(); }

TEXSCOPE_API void __syncwarp(unsigned lanes = ~0U) { __nvvm_bar_warp_sync(lanes); }
TEXSCOPE_API unsigned __activemask() {
    unsigned lanes;
    asm volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes;
}
TEXSCOPE_API unsigned __ballot_sync(unsigned lanes, int holds) {
    return __nvvm_vote_ballot_sync(lanes, holds);
}
TEXSCOPE_API int __any_sync(unsigned lanes, int holds) {
    return __nvvm_vote_any_sync(lanes, holds);
}
TEXSCOPE_API int __all_sync(unsigned lanes, int holds) {
    return __nvvm_vote_all_sync(lanes, holds);
}

template <class T>
TEXSCOPE_API unsigned __match_any_sync(unsigned lanes, T value) {
    unsigned long long bits = 0;
    unsigned alike;
    __builtin_memcpy(&bits, &value, sizeof value);
    asm volatile("match.any.sync.b64 %0, %1, %2;" : "=r"(alike) : "l"(bits), "r"(lanes));
    return alike;
}

/// `last` is the highest lane of a segment that may be read, or for `up` the lowest.
#define TEXSCOPE_SHUFFLE(name, mode, last)                                                      \
    template <class T>                                                                          \
    TEXSCOPE_API T name(unsigned lanes, T value, int which, int width = 32) {                   \
        int words[(sizeof value + 3) / 4] = {};                                                 \
        __builtin_memcpy(words, &value, sizeof value);                                          \
        for (int& word : words)                                                                 \
            word = __nvvm_shfl_sync_##mode##_i32(lanes, word, which, (32 - width) << 8 | last); \
        __builtin_memcpy(&value, words, sizeof value);                                          \
        return value;                                                                           \
    }
TEXSCOPE_SHUFFLE(__shfl_sync, idx, 31)
TEXSCOPE_SHUFFLE(__shfl_up_sync, up, 0)
TEXSCOPE_SHUFFLE(__shfl_down_sync, down, 31)
TEXSCOPE_SHUFFLE(__shfl_xor_sync, bfly, 31)

#define TEXSCOPE_REDUCTION(operation, T, type)                                                 \
    TEXSCOPE_API T __reduce_##operation##_sync(unsigned lanes, T value) {                      \
        asm volatile("redux.sync." #operation type " %0, %0, %1;" : "+r"(value) : "r"(lanes)); \
        return value;                                                                          \
    }
#define TEXSCOPE_REDUCTIONS(operation) \
    TEXSCOPE_REDUCTION(operation, int, ".s32") TEXSCOPE_REDUCTION(operation, unsigned, ".u32")
TEXSCOPE_REDUCTIONS(add)
TEXSCOPE_REDUCTIONS(min)
TEXSCOPE_REDUCTIONS(max)
TEXSCOPE_REDUCTION(and, unsigned, ".b32")
TEXSCOPE_REDUCTION(or, unsigned, ".b32")
TEXSCOPE_REDUCTION(xor, unsigned, ".b32")

#define TEXSCOPE_ATOMIC(name, T, result)                                              \
    TEXSCOPE_API T name(T* address, T value) { return result; }                       \
    TEXSCOPE_API T name##_block(T* address, T value) { return name(address, value); } \
    TEXSCOPE_API T name##_system(T* address, T value) { return name(address, value); }
#define TEXSCOPE_ATOMICS(T)                                                               \
    TEXSCOPE_ATOMIC(atomicAdd, T, __atomic_fetch_add(address, value, __ATOMIC_RELAXED))   \
    TEXSCOPE_ATOMIC(atomicSub, T, atomicAdd(address, 0 - value))                          \
    TEXSCOPE_ATOMIC(atomicMin, T, __atomic_fetch_min(address, value, __ATOMIC_RELAXED))   \
    TEXSCOPE_ATOMIC(atomicMax, T, __atomic_fetch_max(address, value, __ATOMIC_RELAXED))   \
    TEXSCOPE_ATOMIC(atomicAnd, T, __atomic_fetch_and(address, value, __ATOMIC_RELAXED))   \
    TEXSCOPE_ATOMIC(atomicOr, T, __atomic_fetch_or(address, value, __ATOMIC_RELAXED))     \
    TEXSCOPE_ATOMIC(atomicXor, T, __atomic_fetch_xor(address, value, __ATOMIC_RELAXED))   \
    TEXSCOPE_ATOMIC(atomicExch, T, __atomic_exchange_n(address, value, __ATOMIC_RELAXED)) \
    TEXSCOPE_API T atomicCAS(T* address, T expected, T value) {                           \
        __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,   \
                                    __ATOMIC_RELAXED);                                    \
        return expected;                                                                  \
    }
TEXSCOPE_ATOMICS(int)
TEXSCOPE_ATOMICS(unsigned)
TEXSCOPE_ATOMICS(long long)
TEXSCOPE_ATOMICS(unsigned long long)
TEXSCOPE_ATOMIC(atomicAdd, float, __nvvm_atom_add_gen_f(address, value))
TEXSCOPE_ATOMIC(atomicAdd, double, __nvvm_atom_add_gen_d(address, value))
TEXSCOPE_ATOMIC(atomicInc, unsigned, __nvvm_atom_inc_gen_ui(address, value))
TEXSCOPE_ATOMIC(atomicDec, unsigned, __nvvm_atom_dec_gen_ui(address, value))
TEXSCOPE_ATOMIC(atomicExch, float,
                __int_as_float(atomicExch(reinterpret_cast<int*>(address), __float_as_int(value))))
