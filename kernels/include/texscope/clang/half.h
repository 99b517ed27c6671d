// cuda_fp16.h. A float holds more than twice a half's digits, so computing in float and rounding
// once gives the correctly rounded sum, product, quotient and root.
#pragma once

#pragma clang force_cuda_host_device begin

#define TEXSCOPE_TO_HALF(mode, type, constraint, value) \
    TEXSCOPE_PTX(unsigned short, "h", "cvt." mode ".f16." type " %0, %1", constraint(value))

struct __half_raw {
    unsigned short x;
};

struct __half {
    unsigned short bits;

    __half() = default;
    __half(__half_raw raw) : bits(raw.x) {}
    __half(float value) : bits() { bits = TEXSCOPE_TO_HALF("rn", "f32", "f", value); }
    __half(double value) : bits() { bits = TEXSCOPE_TO_HALF("rn", "f64", "d", value); }
    template <class Whole, class = decltype(Whole() % 1)>
    __half(Whole value) : __half(static_cast<double>(value)) {}
    operator float() const { return TEXSCOPE_PTX(float, "f", "cvt.f32.f16 %0, %1", "h"(bits)); }
    operator __half_raw() const { return {bits}; }
};

struct alignas(4) __half2 {
    __half x, y;
    __half2() = default;
    __half2(__half low, __half high) : x(low), y(high) {}
};

using half = __half;
using half2 = __half2;

inline unsigned short __half_as_ushort(half h) { return h.bits; }
inline short __half_as_short(half h) { return static_cast<short>(h.bits); }
inline half __ushort_as_half(unsigned short bits) { return __half_raw{bits}; }
inline half __short_as_half(short bits) { return __ushort_as_half(bits); }
inline float __half2float(half h) { return h; }
inline half __float2half(float x) { return x; }
inline half __float2half_rn(float x) { return x; }
inline half __float2half_rz(float x) {
    return __ushort_as_half(TEXSCOPE_TO_HALF("rz", "f32", "f", x));
}
inline half __float2half_ru(float x) {
    return __ushort_as_half(TEXSCOPE_TO_HALF("rp", "f32", "f", x));
}
inline half __float2half_rd(float x) {
    return __ushort_as_half(TEXSCOPE_TO_HALF("rm", "f32", "f", x));
}
inline half __double2half(double x) { return x; }
inline half __int2half_rn(int x) { return x; }
inline half __uint2half_rn(unsigned x) { return x; }
inline half __short2half_rn(short x) { return x; }
inline half __ushort2half_rn(unsigned short x) { return x; }
inline int __half2int_rn(half h) { return __float2int_rn(h); }
inline int __half2int_rz(half h) { return __float2int_rz(h); }
inline unsigned __half2uint_rn(half h) { return __float2uint_rn(h); }
inline unsigned __half2uint_rz(half h) { return __float2uint_rz(h); }

inline half2 make_half2(half x, half y) { return {x, y}; }
inline half2 __halves2half2(half x, half y) { return {x, y}; }
inline half2 __half2half2(half h) { return {h, h}; }
inline half2 __float2half2_rn(float x) { return {x, x}; }
inline half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
inline float2 __half22float2(half2 h) { return {h.x, h.y}; }
inline half __low2half(half2 h) { return h.x; }
inline half __high2half(half2 h) { return h.y; }
inline float __low2float(half2 h) { return h.x; }
inline float __high2float(half2 h) { return h.y; }
inline half2 __low2half2(half2 h) { return {h.x, h.x}; }
inline half2 __high2half2(half2 h) { return {h.y, h.y}; }
inline half2 __lowhigh2highlow(half2 h) { return {h.y, h.x}; }

#define TEXSCOPE_HALF_PAIRS(name, pair_name) \
    inline half2 pair_name(half2 a, half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define TEXSCOPE_HALF_ARITHMETIC(name, pair_name, op)                          \
    inline half name(half a, half b) { return float(a) op float(b); }          \
    inline half name##_rn(half a, half b) { return name(a, b); }               \
    inline half name##_sat(half a, half b) { return __saturatef(name(a, b)); } \
    TEXSCOPE_HALF_PAIRS(name, pair_name)                                       \
    inline half operator op(half a, half b) { return name(a, b); }             \
    inline half2 operator op(half2 a, half2 b) { return pair_name(a, b); }     \
    inline half& operator op##=(half& a, half b) { return a = name(a, b); }    \
    inline half2& operator op##=(half2& a, half2 b) { return a = pair_name(a, b); }
TEXSCOPE_HALF_ARITHMETIC(__hadd, __hadd2, +)
TEXSCOPE_HALF_ARITHMETIC(__hsub, __hsub2, -)
TEXSCOPE_HALF_ARITHMETIC(__hmul, __hmul2, *)
TEXSCOPE_HALF_ARITHMETIC(__hdiv, __h2div, /)

inline half __hmin(half a, half b) { return min(float(a), float(b)); }
inline half __hmax(half a, half b) { return max(float(a), float(b)); }
TEXSCOPE_HALF_PAIRS(__hmin, __hmin2)
TEXSCOPE_HALF_PAIRS(__hmax, __hmax2)
inline half __hfma(half a, half b, half c) {
    return fma(double{float(a)}, double{float(b)}, double{float(c)});
}
inline half __hfma_sat(half a, half b, half c) { return __saturatef(__hfma(a, b, c)); }
inline half2 __hfma2(half2 a, half2 b, half2 c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

#define TEXSCOPE_HALF_COMPARISON(name, op)                            \
    inline bool name(half a, half b) { return float(a) op float(b); } \
    inline bool operator op(half a, half b) { return name(a, b); }
TEXSCOPE_HALF_COMPARISON(__heq, ==)
TEXSCOPE_HALF_COMPARISON(__hneu, !=)
TEXSCOPE_HALF_COMPARISON(__hlt, <)
TEXSCOPE_HALF_COMPARISON(__hle, <=)
TEXSCOPE_HALF_COMPARISON(__hgt, >)
TEXSCOPE_HALF_COMPARISON(__hge, >=)
inline bool __hne(half a, half b) { return a < b || a > b; }
inline bool __hisnan(half h) { return (h.bits & 0x7fff) > 0x7c00; }
inline int __hisinf(half h) { return (h.bits == 0x7c00) - (h.bits == 0xfc00); }

#define TEXSCOPE_HALF_FUNCTION(name, pair_name, function)   \
    inline half name(half h) { return function(float(h)); } \
    inline half2 pair_name(half2 h) { return {name(h.x), name(h.y)}; }
TEXSCOPE_HALF_FUNCTION(__hneg, __hneg2, -)
TEXSCOPE_HALF_FUNCTION(__habs, __habs2, fabsf)
TEXSCOPE_HALF_FUNCTION(hrcp, h2rcp, __frcp_rn)
TEXSCOPE_HALF_FUNCTION(hsqrt, h2sqrt, sqrtf)
TEXSCOPE_HALF_FUNCTION(hrsqrt, h2rsqrt, rsqrtf)
TEXSCOPE_HALF_FUNCTION(hfloor, h2floor, floorf)
TEXSCOPE_HALF_FUNCTION(hceil, h2ceil, ceilf)
TEXSCOPE_HALF_FUNCTION(htrunc, h2trunc, truncf)
TEXSCOPE_HALF_FUNCTION(hrint, h2rint, rintf)
TEXSCOPE_HALF_FUNCTION(hsin, h2sin, sinf)
TEXSCOPE_HALF_FUNCTION(hcos, h2cos, cosf)
TEXSCOPE_HALF_FUNCTION(hexp, h2exp, expf)
TEXSCOPE_HALF_FUNCTION(hexp2, h2exp2, exp2f)
TEXSCOPE_HALF_FUNCTION(hlog, h2log, logf)
TEXSCOPE_HALF_FUNCTION(hlog2, h2log2, log2f)
inline half operator-(half h) { return __hneg(h); }
inline half2 operator-(half2 h) { return __hneg2(h); }

#undef TEXSCOPE_HALF_FUNCTION
#undef TEXSCOPE_HALF_COMPARISON
#undef TEXSCOPE_HALF_ARITHMETIC
#undef TEXSCOPE_HALF_PAIRS

#pragma clang force_cuda_host_device end
