// Float-to-integer conversion as on a GPU: out-of-range values saturate, where C++ leaves the
// result undefined. The compile step routes explicit casts through here; implicit ones are caught
// and reported.
#pragma once

#include "texscope/cpu/runtime.h"

namespace texscope::cpu {

template <class T>
inline constexpr bool is_real = false;
template <>
inline constexpr bool is_real<float> = true;
template <>
inline constexpr bool is_real<double> = true;

template <class T>
struct Integer {
    static constexpr bool is_signed = T(-1) < T(0);
    static constexpr T highest = static_cast<T>(~0ULL >> (64 - 8 * sizeof(T) + is_signed));
    static constexpr T lowest = is_signed ? -highest - 1 : 0;
};

template <class To, class Real>
__attribute__((no_sanitize("float-cast-overflow"))) constexpr To saturated(Real value) {
    if constexpr (sizeof(To) < 4) {
        // The GPU converts to 32 bits and keeps the low ones.
        if constexpr (Integer<To>::is_signed) return static_cast<To>(saturated<int>(value));
        return static_cast<To>(saturated<unsigned>(value));
    } else {
        if (value > Real(Integer<To>::lowest) && value < Real(Integer<To>::highest))
            return static_cast<To>(value);
        if (value != value)
            return sizeof(To) == 8 || sizeof(Real) == 8 ? To(1) << (8 * sizeof(To) - 1) : 0;
        return value > 0 ? Integer<To>::highest : Integer<To>::lowest;
    }
}

/// `(int)x` becomes `(int)(Cast<int>)x`.
template <class To>
struct Cast {
    To value;
    constexpr Cast() : value() {}
    constexpr Cast(float real) : value(saturated<To>(real)) {}
    constexpr Cast(double real) : value(saturated<To>(real)) {}
    template <class From>
    constexpr Cast(From other) : value((To)other) {}
    constexpr operator To() const { return value; }
};

template <bool Enabled, class T>
struct If {};
template <class T>
struct If<true, T> {
    using Type = T;
};

/// The layouts are those of the compiler's float-cast-overflow check.
struct CheckedType {
    u16 kind, bits;  // for an integer, log2 of its width * 2 + 1 if it is signed
    char name[1];
};
struct CheckedCast {
    const char* file;
    u32 line, column;
    const CheckedType* from;
    const CheckedType* to;
};

}  // namespace texscope::cpu

extern "C" inline __attribute__((used)) void __ubsan_handle_float_cast_overflow(void* data,
                                                                                void* value) {
    using namespace texscope;
    const auto& cast = *static_cast<const cpu::CheckedCast*>(data);
    const u64 bits = reinterpret_cast<u64>(value);
    const double real =
        cast.from->bits == 32 ? bits_as<float>(static_cast<u32>(bits)) : bits_as<double>(bits);
    // Narrow integers keep the low bits of a 32-bit conversion on both devices.
    const bool narrow = cast.to->bits >> 1 < 5;
    const bool is_signed = (cast.to->bits & 1) != 0;
    if (narrow && real < 0x1p31 && real > (is_signed ? -0x1p31 : -1)) return;
    cpu::services().cast_out_of_range(cast.file, cast.line, real, cast.to->name);
}

// Colours are commonly packed straight from floats, so these conversions saturate too.
#define TEXSCOPE_PACKERS(name, T)                                                \
    template <class X, class Y>                                                  \
    constexpr auto make_##name##2(X x, Y y)->                                    \
        typename texscope::cpu::If<texscope::cpu::is_real<X>, name##2>::Type {   \
        using Lane = texscope::cpu::Cast<T>;                                     \
        return {Lane(x), Lane(y)};                                               \
    }                                                                            \
    template <class X, class Y, class Z>                                         \
    constexpr auto make_##name##3(X x, Y y, Z z)                                 \
        ->typename texscope::cpu::If<texscope::cpu::is_real<X>, name##3>::Type { \
        using Lane = texscope::cpu::Cast<T>;                                     \
        return {Lane(x), Lane(y), Lane(z)};                                      \
    }                                                                            \
    template <class X, class Y, class Z, class W>                                \
    constexpr auto make_##name##4(X x, Y y, Z z, W w)                            \
        ->typename texscope::cpu::If<texscope::cpu::is_real<X>, name##4>::Type { \
        using Lane = texscope::cpu::Cast<T>;                                     \
        return {Lane(x), Lane(y), Lane(z), Lane(w)};                             \
    }
TEXSCOPE_PACKERS(char, signed char)
TEXSCOPE_PACKERS(uchar, unsigned char)
TEXSCOPE_PACKERS(short, short)
TEXSCOPE_PACKERS(ushort, unsigned short)
TEXSCOPE_PACKERS(int, int)
TEXSCOPE_PACKERS(uint, unsigned int)
#undef TEXSCOPE_PACKERS

#define TEXSCOPE_ROUNDED(name, To, From)                                                          \
    inline To name##_rn(From x) { return texscope::cpu::saturated<To>(From(__builtin_rint(x))); } \
    inline To name##_rz(From x) { return texscope::cpu::saturated<To>(x); }                       \
    inline To name##_ru(From x) { return texscope::cpu::saturated<To>(From(__builtin_ceil(x))); } \
    inline To name##_rd(From x) { return texscope::cpu::saturated<To>(From(__builtin_floor(x))); }
TEXSCOPE_ROUNDED(__float2int, int, float)
TEXSCOPE_ROUNDED(__float2uint, unsigned, float)
TEXSCOPE_ROUNDED(__float2ll, long long, float)
TEXSCOPE_ROUNDED(__float2ull, unsigned long long, float)
TEXSCOPE_ROUNDED(__double2int, int, double)
TEXSCOPE_ROUNDED(__double2uint, unsigned, double)
TEXSCOPE_ROUNDED(__double2ll, long long, double)
#undef TEXSCOPE_ROUNDED

inline float __int2float_rn(int x) { return static_cast<float>(x); }
inline float __uint2float_rn(unsigned x) { return static_cast<float>(x); }
inline float __ll2float_rn(long long x) { return static_cast<float>(x); }
inline float __double2float_rn(double x) { return static_cast<float>(x); }
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

inline int __float_as_int(float x) { return texscope::bits_as<int>(x); }
inline unsigned __float_as_uint(float x) { return texscope::bits_as<unsigned>(x); }
inline float __int_as_float(int x) { return texscope::bits_as<float>(x); }
inline float __uint_as_float(unsigned x) { return texscope::bits_as<float>(x); }
inline long long __double_as_longlong(double x) { return texscope::bits_as<long long>(x); }
inline double __longlong_as_double(long long x) { return texscope::bits_as<double>(x); }
