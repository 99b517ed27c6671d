// CUDA's math library. The C library computes it, so last bits may differ from a GPU's.
#pragma once

#include "texscope/cpu/math_cache.h"
#include "texscope/cpu/runtime.h"

#ifdef TEXSCOPE_SYSTEM_HEADERS
#include <stdlib.h>
#include <string.h>
#else
// The C name for double and float, and the C++ overloads for float and for integers.
#define TEXSCOPE_UNARY(Result, FloatResult, name)           \
    extern "C" Result name(double) noexcept;                \
    extern "C" FloatResult name##f(float) noexcept;         \
    inline FloatResult name(float x) { return name##f(x); } \
    template <class T, class = decltype(T() % 1)>           \
    Result name(T x) {                                      \
        return name(static_cast<double>(x));                \
    }
#define TEXSCOPE_REAL(name) TEXSCOPE_UNARY(double, float, name)
#define TEXSCOPE_BINARY(name)                                                        \
    extern "C" double name(double, double) noexcept;                                 \
    extern "C" float name##f(float, float) noexcept;                                 \
    inline float name(float x, float y) { return name##f(x, y); }                    \
    template <class X, class Y,                                                      \
              class = decltype(static_cast<double>(X()) + static_cast<double>(Y()))> \
    double name(X x, Y y) {                                                          \
        return name(static_cast<double>(x), static_cast<double>(y));                 \
    }
#define TEXSCOPE_EACH(declare, a, b, c, d) declare(a) declare(b) declare(c) declare(d)

// clang-format off
TEXSCOPE_EACH(TEXSCOPE_REAL, sin, cos, tan, asin)
TEXSCOPE_EACH(TEXSCOPE_REAL, acos, atan, sinh, cosh)
TEXSCOPE_EACH(TEXSCOPE_REAL, tanh, asinh, acosh, atanh)
TEXSCOPE_EACH(TEXSCOPE_REAL, exp, exp2, exp10, expm1)
TEXSCOPE_EACH(TEXSCOPE_REAL, log, log2, log10, log1p)
TEXSCOPE_EACH(TEXSCOPE_REAL, sqrt, cbrt, fabs, logb)
TEXSCOPE_EACH(TEXSCOPE_REAL, floor, ceil, trunc, round)
TEXSCOPE_EACH(TEXSCOPE_REAL, rint, nearbyint, erf, erfc)
TEXSCOPE_REAL(tgamma) TEXSCOPE_REAL(lgamma)
TEXSCOPE_UNARY(long, long, lrint) TEXSCOPE_UNARY(long, long, lround) TEXSCOPE_UNARY(int, int, ilogb)
TEXSCOPE_UNARY(long long, long long, llrint) TEXSCOPE_UNARY(long long, long long, llround)
TEXSCOPE_EACH(TEXSCOPE_BINARY, pow, atan2, hypot, fmod)
TEXSCOPE_EACH(TEXSCOPE_BINARY, remainder, copysign, fdim, nextafter)
TEXSCOPE_BINARY(fmin) TEXSCOPE_BINARY(fmax)
// clang-format on

#undef TEXSCOPE_EACH
#undef TEXSCOPE_BINARY
#undef TEXSCOPE_REAL
#undef TEXSCOPE_UNARY

                        extern "C" {
    double fma(double, double, double) noexcept;
    float fmaf(float, float, float) noexcept;
    double modf(double, double*) noexcept;
    float modff(float, float*) noexcept;
    double frexp(double, int*) noexcept;
    float frexpf(float, int*) noexcept;
    double ldexp(double, int) noexcept;
    float ldexpf(float, int) noexcept;
    double scalbn(double, int) noexcept;
    float scalbnf(float, int) noexcept;
    void sincos(double, double*, double*) noexcept;
    void sincosf(float, float*, float*) noexcept;
    float j0f(float) noexcept;
    float j1f(float) noexcept;
    float nanf(const char*) noexcept;
    int abs(int) noexcept;
    long labs(long) noexcept;
    long long llabs(long long) noexcept;
    void* memcpy(void*, const void*, size_t) noexcept;
    void* memset(void*, int, size_t) noexcept;
    void* malloc(size_t) noexcept;
    void free(void*) noexcept;
}

inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline float modf(float x, float* whole) { return modff(x, whole); }
inline float frexp(float x, int* exponent) { return frexpf(x, exponent); }
inline float ldexp(float x, int exponent) { return ldexpf(x, exponent); }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }
inline long abs(long x) { return labs(x); }
inline long long abs(long long x) { return llabs(x); }
inline bool isnan(double x) { return __builtin_isnan(x); }
inline bool isinf(double x) { return __builtin_isinf(x); }
inline bool isfinite(double x) { return __builtin_isfinite(x); }
inline bool signbit(double x) { return __builtin_signbit(x); }
#endif

// A call into the C library for each minimum would dominate most image kernels.
inline float texscope_fminf(float a, float b) { return a < b || b != b ? a : b; }
inline float texscope_fmaxf(float a, float b) { return a > b || b != b ? a : b; }

inline float texscope_sinf(float x) {
    return texscope::cpu::cached_math<sinf>(&texscope::cpu::MathCache::sine, x);
}
inline float texscope_cosf(float x) {
    return texscope::cpu::cached_math<cosf>(&texscope::cpu::MathCache::cosine, x);
}
inline float texscope_expf(float x) {
    return texscope::cpu::cached_math<expf>(&texscope::cpu::MathCache::exponential, x);
}

#define TEXSCOPE_ORDER(Result, A, B)                                              \
    inline Result min(A a, B b) {                                                 \
        return static_cast<Result>(a) < static_cast<Result>(b) || b != b ? a : b; \
    }                                                                             \
    inline Result max(A a, B b) {                                                 \
        return static_cast<Result>(a) > static_cast<Result>(b) || b != b ? a : b; \
    }
#define TEXSCOPE_ORDERS(Narrow, Wide)      \
    TEXSCOPE_ORDER(Narrow, Narrow, Narrow) \
    TEXSCOPE_ORDER(Wide, Wide, Wide)       \
    TEXSCOPE_ORDER(Wide, Narrow, Wide)     \
    TEXSCOPE_ORDER(Wide, Wide, Narrow)
TEXSCOPE_ORDERS(int, unsigned)
TEXSCOPE_ORDERS(long, unsigned long)
TEXSCOPE_ORDERS(long long, unsigned long long)
TEXSCOPE_ORDERS(float, double)
#undef TEXSCOPE_ORDERS
#undef TEXSCOPE_ORDER
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }

inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return static_cast<float>(rsqrt(double{x})); }
inline float rsqrt(float x) { return rsqrtf(x); }
inline float rcbrtf(float x) { return static_cast<float>(1 / cbrt(double{x})); }
inline float rhypotf(float x, float y) {
    return static_cast<float>(1 / hypot(double{x}, double{y}));
}
inline float norm3df(float x, float y, float z) {
    return static_cast<float>(hypot(hypot(double{x}, double{y}), double{z}));
}
inline float norm4df(float x, float y, float z, float w) { return norm3df(hypotf(x, y), z, w); }
inline float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
inline float normcdff(float x) { return static_cast<float>(erfc(-x * M_SQRT1_2) / 2); }
inline float fdividef(float x, float y) { return x / y; }
inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

/// Reduced first, so that whole and half turns give exact zeros and ones.
inline double texscope_sinpi(double x) {
    const double turn = remainder(x, 2.0);
    return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}
inline double texscope_cospi(double x) { return texscope_sinpi(0.5 - fabs(remainder(x, 2.0))); }
inline float texscope_sinpif(float x) { return static_cast<float>(texscope_sinpi(x)); }
inline float texscope_cospif(float x) { return static_cast<float>(texscope_cospi(x)); }
inline void sincospif(float x, float* sine, float* cosine) {
    *sine = texscope_sinpif(x);
    *cosine = texscope_cospif(x);
}

// Macros, because the C library declares these names too.
#define sinpi texscope_sinpi
#define cospi texscope_cospi
#define sinpif texscope_sinpif
#define cospif texscope_cospif
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf(x, y) exp2f((y)*log2f(x))
#ifndef TEXSCOPE_SYSTEM_HEADERS
#define fminf texscope_fminf
#define fmaxf texscope_fmaxf
#define sinf texscope_sinf
#define cosf texscope_cosf
#define expf texscope_expf
#endif
