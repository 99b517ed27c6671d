// For loops over a warp's lanes, which the compiler turns into vector code.
#pragma once

#include <type_traits>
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
#ifdef __clang__
#define TEXSCOPE_LANES(lane, count) \
    _Pragma("clang loop vectorize(assume_safety)") for (int lane = 0; lane < (count); ++lane)
#else
#define TEXSCOPE_LANES(lane, count) \
    _Pragma("GCC ivdep") _Pragma("GCC unroll 4") for (int lane = 0; lane < (count); ++lane)
#endif
#define TEXSCOPE_EVERY_LANE(lane) TEXSCOPE_LANES(lane, warp_size)

namespace texscope::cpu {

/// All ones if the lane is among `lanes`.
TEXSCOPE_SHARED u32 lane_flag(u32 lanes, int lane) { return 0 - (lanes >> lane & 1); }

/// So many lanes often touch neighbouring bytes, as blocks are mostly 16 or 32 threads wide. Then
/// their bytes are moved together.
constexpr int run_lanes = 16;

template <int Bytes>
struct LaneBytes {
    using Piece = std::conditional_t<Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, u32>>;
    static constexpr int pieces = Bytes / sizeof(Piece);

    template <class Offset>
    TEXSCOPE_SHARED static bool is_run(const Offset* offsets) {
        const Offset first = offsets[0];
        if (offsets[run_lanes - 1] != first + (run_lanes - 1) * Bytes) return false;
        Offset differences = 0;
        TEXSCOPE_LANES(lane, run_lanes)
        differences |= offsets[lane] ^ (first + static_cast<u32>(lane * Bytes));
        return differences == 0;
    }

    template <class Offset>
    TEXSCOPE_SHARED static void gather(Row* __restrict rows, u64 base, const Offset* offsets) {
#pragma GCC unroll 2
        for (int first = 0; first < warp_size; first += run_lanes) {
            alignas(64) Piece packed[run_lanes * pieces];
            const auto* source = reinterpret_cast<const Piece*>(base + offsets[first]);
            if (!is_run(offsets + first)) {
#pragma GCC unroll 16
                for (int lane = 0; lane < run_lanes; ++lane)
                    __builtin_memcpy(&packed[lane * pieces],
                                     reinterpret_cast<const void*>(base + offsets[first + lane]),
                                     Bytes);
                source = packed;
            }
            TEXSCOPE_LANES(lane, run_lanes) {
                for (int piece = 0; piece < pieces; ++piece)
                    rows[piece].lane[first + lane] = source[lane * pieces + piece];
            }
        }
    }

    template <class Offset>
    TEXSCOPE_SHARED static void scatter(const Row* __restrict rows, u32 lanes, u64 base,
                                        const Offset* offsets) {
        constexpr u32 whole_run = (1U << run_lanes) - 1;
        for (int first = 0; first < warp_size; first += run_lanes, lanes >>= run_lanes) {
            alignas(64) Piece packed[run_lanes * pieces];
            const bool is_direct = (lanes & whole_run) == whole_run && is_run(offsets + first);
            // The next block's threads are likely to write just beyond these. A store that has to
            // wait for memory holds up all that follow it.
            for (int ahead = run_lanes * Bytes; is_direct && ahead < 2 * run_lanes * Bytes;
                 ahead += 64)
                __builtin_prefetch(reinterpret_cast<const void*>(base + offsets[first] + ahead), 1);
            Piece* const target =
                is_direct ? reinterpret_cast<Piece*>(base + offsets[first]) : packed;
            TEXSCOPE_LANES(lane, run_lanes) {
                for (int piece = 0; piece < pieces; ++piece)
                    target[lane * pieces + piece] =
                        static_cast<Piece>(rows[piece].lane[first + lane]);
            }
            for_each_lane(is_direct ? 0 : lanes & whole_run, [&](int lane) {
                __builtin_memcpy(reinterpret_cast<void*>(base + offsets[first + lane]),
                                 &packed[lane * pieces], Bytes);
            });
        }
    }
};

#define TEXSCOPE_FOR_SIZE(bytes, call)       \
    switch (bytes) {                         \
        case 1: return LaneBytes<1>::call;   \
        case 2: return LaneBytes<2>::call;   \
        case 4: return LaneBytes<4>::call;   \
        case 8: return LaneBytes<8>::call;   \
        default: return LaneBytes<16>::call; \
    }

/// Copies `bytes` for every lane, from `base` plus its offset into words of `rows`.
template <class Offset>
TEXSCOPE_SHARED void gather_lanes(u32 bytes, Row* rows, u64 base, const Offset* offsets) {
    TEXSCOPE_FOR_SIZE(bytes, gather(rows, base, offsets))
}

/// The reverse, for `lanes`. Where several write one place, the highest wins.
template <class Offset>
TEXSCOPE_SHARED void scatter_lanes(u32 bytes, const Row* rows, u32 lanes, u64 base,
                                   const Offset* offsets) {
    TEXSCOPE_FOR_SIZE(bytes, scatter(rows, lanes, base, offsets))
}

#undef TEXSCOPE_FOR_SIZE

/// The lanes whose flag is not 0.
TEXSCOPE_SHARED u32 lanes_flagged(const Row& flags) {
    u32 lanes = 0;
    TEXSCOPE_EVERY_LANE(lane) lanes |= (flags.lane[lane] != 0 ? 1U : 0U) << lane;
    return lanes;
}

/// half_to_float without branches.
TEXSCOPE_SHARED u32 widen_half(u32 half) {
    const u32 magnitude = half & 0x7fff;
    const u32 denormal = bits_as<u32>(static_cast<float>(static_cast<i32>(magnitude)) * 0x1p-24F);
    const u32 normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 0x70000000 : 0x38000000);
    return (magnitude < 0x0400 ? denormal : normal) | (half & 0x8000) << 16;
}

}  // namespace texscope::cpu
