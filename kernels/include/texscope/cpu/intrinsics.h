// CUDA's arithmetic, bit and load intrinsics.
#pragma once

#include "texscope/cpu/math.h"

namespace texscope::cpu {

/// Hides a value from the optimiser, so that it is rounded and never fused into the next operation.
template <class T>
inline T rounded(T value) {
    asm("" : "+m"(value));
    return value;
}

/// Applies `operation` to each lane of two packed words.
template <class Lane, class Operation>
inline unsigned for_lanes(unsigned a, unsigned b, Operation operation) {
    unsigned packed = 0;
    for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Lane)) {
        packed |= unsigned{static_cast<Lane>(
                      operation(static_cast<Lane>(a >> shift), static_cast<Lane>(b >> shift)))}
                  << shift;
    }
    return packed;
}

}  // namespace texscope::cpu

inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __fadd_rn(float x, float y) {
    return texscope::cpu::rounded(x) + texscope::cpu::rounded(y);
}
inline float __fsub_rn(float x, float y) { return __fadd_rn(x, -y); }
inline float __fmul_rn(float x, float y) { return texscope::cpu::rounded(x * y); }
inline float __fdiv_rn(float x, float y) { return x / y; }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline double __dadd_rn(double x, double y) {
    return texscope::cpu::rounded(x) + texscope::cpu::rounded(y);
}
inline double __dmul_rn(double x, double y) { return texscope::cpu::rounded(x * y); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) {
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1) << (31 - bit);
    return reversed;
}
inline unsigned long long __brevll(unsigned long long x) {
    return 1ULL * __brev(x) << 32 | __brev(x >> 32);
}
inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    const unsigned long long bytes = 1ULL * y << 32 | x;
    unsigned picked = 0;
    for (int i = 0; i < 4; ++i) picked |= (bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return picked;
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return (1ULL * high << 32 | low) << (by & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return (1ULL * high << 32 | low) >> (by & 31);
}

inline int __mul24(int x, int y) { return 1LL * (x << 8 >> 8) * (y << 8 >> 8); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mulhi(int x, int y) { return 1LL * x * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return 1ULL * x * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return __uint128_t{x} * y >> 64;
}
inline int __hadd(int x, int y) { return (0LL + x + y) >> 1; }
inline int __rhadd(int x, int y) { return (1LL + x + y) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return (0ULL + x + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (1ULL + x + y) >> 1; }
inline unsigned __sad(int x, int y, unsigned sum) { return sum + llabs(0LL + x - y); }
inline unsigned __usad(unsigned x, unsigned y, unsigned sum) { return sum + llabs(0LL + x - y); }
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
    return sum;
}
inline int __dp4a(int a, int b, int sum) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += static_cast<int8_t>(a >> shift) * static_cast<int8_t>(b >> shift);
    return sum;
}

// `top` is the lane's highest value.
#define TEXSCOPE_PACKED(name, result)                                    \
    inline unsigned name##4(unsigned x, unsigned y) {                    \
        return texscope::cpu::for_lanes<uint8_t>(                        \
            x, y, [](int a, int b, int top = 255) { return result; });   \
    }                                                                    \
    inline unsigned name##2(unsigned x, unsigned y) {                    \
        return texscope::cpu::for_lanes<uint16_t>(                       \
            x, y, [](int a, int b, int top = 65535) { return result; }); \
    }
TEXSCOPE_PACKED(__vadd, a + b)
TEXSCOPE_PACKED(__vsub, a - b)
TEXSCOPE_PACKED(__vaddus, min(a + b, top))
TEXSCOPE_PACKED(__vsubus, max(a - b, 0))
TEXSCOPE_PACKED(__vavgu, (a + b + 1) / 2)
TEXSCOPE_PACKED(__vhaddu, (a + b) / 2)
TEXSCOPE_PACKED(__vabsdiffu, abs(a - b))
TEXSCOPE_PACKED(__vminu, min(a, b))
TEXSCOPE_PACKED(__vmaxu, max(a, b))
TEXSCOPE_PACKED(__vcmpeq, a == b ? top : 0)
TEXSCOPE_PACKED(__vcmpgtu, a > b ? top : 0)
TEXSCOPE_PACKED(__vcmpltu, a < b ? top : 0)
#undef TEXSCOPE_PACKED
inline unsigned __vsadu4(unsigned x, unsigned y) {
    return __dp4a(__vabsdiffu4(x, y), 0x01010101U, 0U);
}

template <class T>
T __ldg(const T* address) {
    return *address;
}
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg

inline void __trap() { texscope::cpu::services().fault("called __trap()", 0, 0); }
