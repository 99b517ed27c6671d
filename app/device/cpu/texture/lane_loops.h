// For loops over a warp's lanes, which the compiler turns into vector code.
#pragma once

#include "device/cpu/abi.h"

/// Compiles a function for several processors, and picks one at the start. Results are the same.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define TEXSCOPE_VECTOR_CODE \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(__clang__)
#define TEXSCOPE_VECTOR_CODE __attribute__((target_clones("avx2", "default")))
#else
#define TEXSCOPE_VECTOR_CODE
#endif

/// Starts a loop in which the lanes do not depend on each other.
#define TEXSCOPE_EVERY_LANE(lane) _Pragma("omp simd") for (int lane = 0; lane < warp_size; ++lane)

namespace texscope::cpu {

/// All ones if the lane is among `lanes`.
TEXSCOPE_SHARED u32 lane_flag(u32 lanes, int lane) { return 0 - (lanes >> lane & 1); }

/// Copies a few bytes for each lane from `address(lane)` into words of `rows`. All lanes are read.
template <int Bytes, class Address>
TEXSCOPE_SHARED void gather_bytes(Row* __restrict rows, const Address& address) {
    constexpr int words = (Bytes + 3) / 4;
    alignas(64) u32 packed[warp_size * words];
#pragma GCC unroll 8
    for (int lane = 0; lane < warp_size; ++lane) {
        if constexpr (Bytes < 4) packed[lane] = 0;
        __builtin_memcpy(&packed[lane * words], address(lane), Bytes);
    }
    TEXSCOPE_EVERY_LANE(lane) {
#pragma GCC unroll 4
        for (int word = 0; word < words; ++word)
            rows[word].lane[lane] = packed[lane * words + word];
    }
}

/// The reverse, for `lanes`. Where several write one place, the highest wins.
template <int Bytes, class Address>
TEXSCOPE_SHARED void scatter_bytes(const Row* __restrict rows, u32 lanes, const Address& address) {
    constexpr int words = (Bytes + 3) / 4;
    alignas(64) u32 packed[warp_size * words];
    TEXSCOPE_EVERY_LANE(lane) {
#pragma GCC unroll 4
        for (int word = 0; word < words; ++word)
            packed[lane * words + word] = rows[word].lane[lane];
    }
    if (lanes != all_lanes)
        return for_each_lane(lanes, [&](int lane) {
            __builtin_memcpy(address(lane), &packed[lane * words], Bytes);
        });
#pragma GCC unroll 8
    for (int lane = 0; lane < warp_size; ++lane)
        __builtin_memcpy(address(lane), &packed[lane * words], Bytes);
}

#define TEXSCOPE_FOR_SIZE(bytes, function, ...)    \
    switch (bytes) {                               \
        case 1: return function<1>(__VA_ARGS__);   \
        case 2: return function<2>(__VA_ARGS__);   \
        case 4: return function<4>(__VA_ARGS__);   \
        case 8: return function<8>(__VA_ARGS__);   \
        default: return function<16>(__VA_ARGS__); \
    }

template <class Address>
TEXSCOPE_SHARED void gather_lanes(u32 bytes, Row* rows, const Address& address) {
    TEXSCOPE_FOR_SIZE(bytes, gather_bytes, rows, address)
}

template <class Address>
TEXSCOPE_SHARED void scatter_lanes(u32 bytes, const Row* rows, u32 lanes, const Address& address) {
    TEXSCOPE_FOR_SIZE(bytes, scatter_bytes, rows, lanes, address)
}

#undef TEXSCOPE_FOR_SIZE

/// half_to_float without branches.
TEXSCOPE_SHARED u32 widen_half(u32 half) {
    const u32 magnitude = half & 0x7fff;
    const u32 denormal = bits_as<u32>(static_cast<float>(static_cast<i32>(magnitude)) * 0x1p-24F);
    const u32 normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 0x70000000 : 0x38000000);
    return (magnitude < 0x0400 ? denormal : normal) | (half & 0x8000) << 16;
}

}  // namespace texscope::cpu
