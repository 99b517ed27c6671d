// CUDA's math library. What PTX has no instruction for is left to the C library of the CPU device's
// worker, through texscope's own opcode `libm`, so last bits may differ from a GPU's.
#pragma once

// Only then may <cmath> declare constexpr functions with the same signatures.
#pragma clang system_header

#include "texscope/clang/intrinsics.h"

// A function has its C names for double and float, and C++ overloads for float and for integers,
// which are in std too.
#define TEXSCOPE_OF_ONE(name, Result, FloatResult, of_double, of_float) \
    TEXSCOPE_API Result name(double x) { return of_double; }            \
    TEXSCOPE_API FloatResult name##f(float x) { return of_float; }      \
    TEXSCOPE_API FloatResult name(float x) { return name##f(x); }       \
    template <class T, class = decltype(T() % 1)>                       \
    TEXSCOPE_API Result name(T x) {                                     \
        return name(static_cast<double>(x));                            \
    }                                                                   \
    namespace std {                                                     \
    using ::name, ::name##f;                                            \
    }
#define TEXSCOPE_OF_TWO(name, of_doubles, of_floats)                                 \
    TEXSCOPE_API double name(double x, double y) { return of_doubles; }              \
    TEXSCOPE_API float name##f(float x, float y) { return of_floats; }               \
    TEXSCOPE_API float name(float x, float y) { return name##f(x, y); }              \
    template <class X, class Y,                                                      \
              class = decltype(static_cast<double>(X()) + static_cast<double>(Y()))> \
    TEXSCOPE_API double name(X x, Y y) {                                             \
        return name(static_cast<double>(x), static_cast<double>(y));                 \
    }                                                                                \
    namespace std {                                                                  \
    using ::name, ::name##f;                                                         \
    }

#define TEXSCOPE_LIBRARY(name)                                                      \
    TEXSCOPE_OF_ONE(name, double, float,                                            \
                    TEXSCOPE_PTX(double, "d", "libm." #name ".f64 %0, %1", "d"(x)), \
                    TEXSCOPE_PTX(float, "f", "libm." #name ".f32 %0, %1", "f"(x)))
#define TEXSCOPE_LIBRARY_OF_TWO(name)                                                           \
    TEXSCOPE_OF_TWO(name,                                                                       \
                    TEXSCOPE_PTX(double, "d", "libm." #name ".f64 %0, %1, %2", "d"(x), "d"(y)), \
                    TEXSCOPE_PTX(float, "f", "libm." #name ".f32 %0, %1, %2", "f"(x), "f"(y)))
#define TEXSCOPE_BUILTIN(name) \
    TEXSCOPE_OF_ONE(name, double, float, __builtin_##name(x), __builtin_##name##f(x))
#define TEXSCOPE_BUILTIN_OF_TWO(name) \
    TEXSCOPE_OF_TWO(name, __builtin_##name(x, y), __builtin_##name##f(x, y))
#define TEXSCOPE_WHOLE(name, Result, rounding) \
    TEXSCOPE_OF_ONE(name, Result, Result, rounding(x), rounding(x))
/// For floats it is computed in doubles.
#define TEXSCOPE_DERIVED(name, of_double) \
    TEXSCOPE_OF_ONE(name, double, float, of_double, name(double{x}))
#define TEXSCOPE_EACH(declare, a, b, c, d) declare(a) declare(b) declare(c) declare(d)

// clang-format off
TEXSCOPE_EACH(TEXSCOPE_BUILTIN, sqrt, fabs, floor, ceil)
TEXSCOPE_BUILTIN(trunc) TEXSCOPE_BUILTIN(rint) TEXSCOPE_BUILTIN(nearbyint)
TEXSCOPE_BUILTIN_OF_TWO(fmin) TEXSCOPE_BUILTIN_OF_TWO(fmax) TEXSCOPE_BUILTIN_OF_TWO(copysign)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY, sin, cos, tan, asin)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY, acos, atan, sinh, cosh)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY, tanh, asinh, acosh, atanh)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY, exp, exp2, exp10, expm1)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY, log, log2, log10, log1p)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY, cbrt, logb, round, erf)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY, j0, j1, y0, y1)
TEXSCOPE_LIBRARY(erfc) TEXSCOPE_LIBRARY(tgamma) TEXSCOPE_LIBRARY(lgamma)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY_OF_TWO, pow, atan2, hypot, fmod)
TEXSCOPE_EACH(TEXSCOPE_LIBRARY_OF_TWO, remainder, fdim, nextafter, scalb)
TEXSCOPE_WHOLE(lrint, long, rint) TEXSCOPE_WHOLE(llrint, long long, rint)
TEXSCOPE_WHOLE(lround, long, round) TEXSCOPE_WHOLE(llround, long long, round)
TEXSCOPE_WHOLE(ilogb, int, logb)
TEXSCOPE_DERIVED(rsqrt, 1 / sqrt(x))
TEXSCOPE_DERIVED(rcbrt, 1 / cbrt(x))
TEXSCOPE_DERIVED(normcdf, erfc(-x * 0.7071067811865476) / 2)
// Reduced first, so that whole and half turns give exact zeros and ones.
TEXSCOPE_DERIVED(sinpi, ({
    const double turn = remainder(x, 2.0);
    sin(3.141592653589793 * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}))
TEXSCOPE_DERIVED(cospi, sinpi(0.5 - fabs(remainder(x, 2.0))))
TEXSCOPE_OF_TWO(rhypot, 1 / hypot(x, y), rhypot(double{x}, double{y}))
// clang-format on

/// `suffix` is that of the C name.
#define TEXSCOPE_WITH_MORE_OPERANDS(Real, suffix)                                               \
    TEXSCOPE_API Real fma##suffix(Real x, Real y, Real z) {                                     \
        return sizeof x == 4 ? __builtin_fmaf(x, y, z) : __builtin_fma(x, y, z);                \
    }                                                                                           \
    TEXSCOPE_API Real ldexp##suffix(Real x, int exponent) { return scalb(x, Real(exponent)); }  \
    TEXSCOPE_API Real scalbn##suffix(Real x, int exponent) { return scalb(x, Real(exponent)); } \
    TEXSCOPE_API Real modf##suffix(Real x, Real* whole) {                                       \
        *whole = trunc(x);                                                                      \
        return copysign(__builtin_isinf(x) ? Real(0) : x - *whole, x);                          \
    }                                                                                           \
    TEXSCOPE_API Real frexp##suffix(Real x, int* exponent) {                                    \
        *exponent = x != 0 && __builtin_isfinite(x) ? ilogb(x) + 1 : 0;                         \
        return scalb(x, Real(-*exponent));                                                      \
    }                                                                                           \
    TEXSCOPE_API void sincos##suffix(Real x, Real* sine, Real* cosine) {                        \
        *sine = sin(x), *cosine = cos(x);                                                       \
    }                                                                                           \
    TEXSCOPE_API void sincospi##suffix(Real x, Real* sine, Real* cosine) {                      \
        *sine = sinpi(x), *cosine = cospi(x);                                                   \
    }                                                                                           \
    TEXSCOPE_API Real norm3d##suffix(Real x, Real y, Real z) {                                  \
        return hypot(hypot(double{x}, double{y}), double{z});                                   \
    }                                                                                           \
    TEXSCOPE_API Real norm4d##suffix(Real x, Real y, Real z, Real w) {                          \
        return norm3d##suffix(hypot(x, y), z, w);                                               \
    }                                                                                           \
    TEXSCOPE_API Real rnorm3d##suffix(Real x, Real y, Real z) {                                 \
        return 1 / norm3d##suffix(x, y, z);                                                     \
    }
            TEXSCOPE_WITH_MORE_OPERANDS(double, ) TEXSCOPE_WITH_MORE_OPERANDS(float, f)
                TEXSCOPE_WITH_MORE_OPERANDS(float, )

#define TEXSCOPE_CLASSES(Real)                                           \
    TEXSCOPE_API Real abs(Real x) { return fabs(x); }                    \
    TEXSCOPE_API bool isnan(Real x) { return __builtin_isnan(x); }       \
    TEXSCOPE_API bool isinf(Real x) { return __builtin_isinf(x); }       \
    TEXSCOPE_API bool isfinite(Real x) { return __builtin_isfinite(x); } \
    TEXSCOPE_API bool signbit(Real x) { return __builtin_signbit(x); }
                    TEXSCOPE_CLASSES(float) TEXSCOPE_CLASSES(double)

                        TEXSCOPE_API int abs(int x) {
    return x < 0 ? 0U - x : x;
}
TEXSCOPE_API long abs(long x) { return x < 0 ? 0UL - x : x; }
TEXSCOPE_API long long abs(long long x) { return x < 0 ? 0ULL - x : x; }
TEXSCOPE_API long labs(long x) { return abs(x); }
TEXSCOPE_API long long llabs(long long x) { return abs(x); }
TEXSCOPE_API float nanf(const char*) { return __int_as_float(0x7fffffff); }
TEXSCOPE_API float fdividef(float x, float y) { return x / y; }

namespace std {
using ::abs, ::fma, ::fmaf, ::frexp, ::isfinite, ::isinf, ::isnan, ::ldexp, ::modf, ::scalbn,
    ::signbit;
}

#define TEXSCOPE_ORDER(Result, A, B, least, most) \
    TEXSCOPE_API Result min(A x, B y) {           \
        const Result a = x, b = y;                \
        return least;                             \
    }                                             \
    TEXSCOPE_API Result max(A x, B y) {           \
        const Result a = x, b = y;                \
        return most;                              \
    }
#define TEXSCOPE_ORDERS(Narrow, Wide, least, most)      \
    TEXSCOPE_ORDER(Narrow, Narrow, Narrow, least, most) \
    TEXSCOPE_ORDER(Wide, Wide, Wide, least, most)       \
    TEXSCOPE_ORDER(Wide, Narrow, Wide, least, most)     \
    TEXSCOPE_ORDER(Wide, Wide, Narrow, least, most)
TEXSCOPE_ORDERS(int, unsigned, a < b ? a : b, a < b ? b : a)
TEXSCOPE_ORDERS(long, unsigned long, a < b ? a : b, a < b ? b : a)
TEXSCOPE_ORDERS(long long, unsigned long long, a < b ? a : b, a < b ? b : a)
TEXSCOPE_ORDERS(float, double, fmin(a, b), fmax(a, b))
TEXSCOPE_API unsigned umin(unsigned a, unsigned b) { return min(a, b); }
TEXSCOPE_API unsigned umax(unsigned a, unsigned b) { return max(a, b); }

#define TEXSCOPE_QUICK(name) \
    TEXSCOPE_API float __##name(float x) { return name(x); }
TEXSCOPE_EACH(TEXSCOPE_QUICK, sinf, cosf, tanf, tanhf)
TEXSCOPE_EACH(TEXSCOPE_QUICK, logf, log2f, log10f, expf)
TEXSCOPE_QUICK(exp10f)
TEXSCOPE_API void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
TEXSCOPE_API float __powf(float x, float y) { return exp2f(y * log2f(x)); }
