// CUDA's arithmetic, conversion, bit and load intrinsics.
#pragma once

/// The result of one instruction, whose first operand has the type and the constraint.
#define TEXSCOPE_PTX(Type, constraint, text, ...)                      \
    ({                                                                 \
        Type texscope_result;                                          \
        asm(text ";" : "=" constraint(texscope_result) : __VA_ARGS__); \
        texscope_result;                                               \
    })

/// Declares with `suffix` and `mode` for each of CUDA's four roundings.
#define TEXSCOPE_EACH_ROUNDING(declare, ...)                        \
    declare(_rn, "rn", __VA_ARGS__) declare(_rz, "rz", __VA_ARGS__) \
        declare(_ru, "rp", __VA_ARGS__) declare(_rd, "rm", __VA_ARGS__)

#define TEXSCOPE_ARITHMETIC_OF_TWO(suffix, mode, name, opcode, Real, constraint, type)           \
    TEXSCOPE_API Real name##suffix(Real x, Real y) {                                             \
        return TEXSCOPE_PTX(Real, constraint, opcode "." mode type " %0, %1, %2", constraint(x), \
                            constraint(y));                                                      \
    }
#define TEXSCOPE_ARITHMETIC(suffix, mode, prefix, fused, Real, constraint, type)                 \
    TEXSCOPE_ARITHMETIC_OF_TWO(suffix, mode, prefix##add, "add", Real, constraint, type)         \
    TEXSCOPE_ARITHMETIC_OF_TWO(suffix, mode, prefix##sub, "sub", Real, constraint, type)         \
    TEXSCOPE_ARITHMETIC_OF_TWO(suffix, mode, prefix##mul, "mul", Real, constraint, type)         \
    TEXSCOPE_ARITHMETIC_OF_TWO(suffix, mode, prefix##div, "div", Real, constraint, type)         \
    TEXSCOPE_API Real prefix##rcp##suffix(Real x) { return prefix##div##suffix(1, x); }          \
    TEXSCOPE_API Real prefix##sqrt##suffix(Real x) {                                             \
        return TEXSCOPE_PTX(Real, constraint, "sqrt." mode type " %0, %1", constraint(x));       \
    }                                                                                            \
    TEXSCOPE_API Real fused##suffix(Real x, Real y, Real z) {                                    \
        return TEXSCOPE_PTX(Real, constraint, "fma." mode type " %0, %1, %2, %3", constraint(x), \
                            constraint(y), constraint(z));                                       \
    }
TEXSCOPE_EACH_ROUNDING(TEXSCOPE_ARITHMETIC, __f, __fmaf, float, "f", ".f32")
TEXSCOPE_EACH_ROUNDING(TEXSCOPE_ARITHMETIC, __d, __fma, double, "d", ".f64")

/// `types` starts with an i where the result is a whole number.
#define TEXSCOPE_CONVERSION(suffix, mode, name, To, to, From, from, types) \
    TEXSCOPE_API To name##suffix(From x) {                                 \
        return TEXSCOPE_PTX(To, to, "cvt." mode types " %0, %1", from(x)); \
    }
#define TEXSCOPE_CONVERSIONS(whole, Whole, constraint, type)                                      \
    TEXSCOPE_EACH_ROUNDING(TEXSCOPE_CONVERSION, __float2##whole, Whole, constraint, float, "f",   \
                           "i" type ".f32")                                                       \
    TEXSCOPE_EACH_ROUNDING(TEXSCOPE_CONVERSION, __double2##whole, Whole, constraint, double, "d", \
                           "i" type ".f64")                                                       \
    TEXSCOPE_EACH_ROUNDING(TEXSCOPE_CONVERSION, __##whole##2float, float, "f", Whole, constraint, \
                           ".f32" type)                                                           \
    TEXSCOPE_EACH_ROUNDING(TEXSCOPE_CONVERSION, __##whole##2double, double, "d", Whole,           \
                           constraint, ".f64" type)
TEXSCOPE_CONVERSIONS(int, int, "r", ".s32")
TEXSCOPE_CONVERSIONS(uint, unsigned, "r", ".u32")
TEXSCOPE_CONVERSIONS(ll, long long, "l", ".s64")
TEXSCOPE_CONVERSIONS(ull, unsigned long long, "l", ".u64")
TEXSCOPE_EACH_ROUNDING(TEXSCOPE_CONVERSION, __double2float, float, "f", double, "d", ".f32.f64")

TEXSCOPE_API int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
TEXSCOPE_API unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
TEXSCOPE_API float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
TEXSCOPE_API float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
TEXSCOPE_API long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
TEXSCOPE_API double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

TEXSCOPE_API int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
TEXSCOPE_API int __double2loint(double x) { return __double_as_longlong(x); }
TEXSCOPE_API double __hiloint2double(int high, int low) {
    return __builtin_bit_cast(double, 1ULL * high << 32 | static_cast<unsigned>(low));
}

TEXSCOPE_API float __saturatef(float x) {
    return TEXSCOPE_PTX(float, "f", "cvt.sat.f32.f32 %0, %1", "f"(x));
}
TEXSCOPE_API float __fdividef(float x, float y) {
    return TEXSCOPE_PTX(float, "f", "div.approx.f32 %0, %1, %2", "f"(x), "f"(y));
}
TEXSCOPE_API float __frsqrt_rn(float x) { return 1 / __builtin_sqrt(x); }

TEXSCOPE_API int __popc(unsigned x) { return __builtin_popcount(x); }
TEXSCOPE_API int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
TEXSCOPE_API int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
TEXSCOPE_API int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
TEXSCOPE_API int __ffs(int x) { return __builtin_ffs(x); }
TEXSCOPE_API int __ffsll(long long x) { return __builtin_ffsll(x); }
TEXSCOPE_API unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
TEXSCOPE_API unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

#define TEXSCOPE_OF_THREE_WORDS(Result, name, Word, opcode)                                 \
    TEXSCOPE_API Result name(Word a, Word b, Result c) {                                    \
        return TEXSCOPE_PTX(Result, "r", opcode " %0, %1, %2, %3", "r"(a), "r"(b), "r"(c)); \
    }
TEXSCOPE_OF_THREE_WORDS(unsigned, __funnelshift_l, unsigned, "shf.l.wrap.b32")
TEXSCOPE_OF_THREE_WORDS(unsigned, __funnelshift_r, unsigned, "shf.r.wrap.b32")
TEXSCOPE_OF_THREE_WORDS(unsigned, __funnelshift_lc, unsigned, "shf.l.clamp.b32")
TEXSCOPE_OF_THREE_WORDS(unsigned, __funnelshift_rc, unsigned, "shf.r.clamp.b32")
TEXSCOPE_OF_THREE_WORDS(unsigned, __sad, int, "sad.s32")
TEXSCOPE_OF_THREE_WORDS(unsigned, __usad, unsigned, "sad.u32")
TEXSCOPE_OF_THREE_WORDS(unsigned, __dp4a, unsigned, "dp4a.u32.u32")
TEXSCOPE_OF_THREE_WORDS(int, __dp4a, int, "dp4a.s32.s32")
TEXSCOPE_API unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    return __nvvm_prmt(x, y, selector & 0x7777);
}
TEXSCOPE_API int __mul24(int x, int y) { return __nvvm_mul24_i(x, y); }
TEXSCOPE_API unsigned __umul24(unsigned x, unsigned y) { return __nvvm_mul24_ui(x, y); }
TEXSCOPE_API int __mulhi(int x, int y) { return __nvvm_mulhi_i(x, y); }
TEXSCOPE_API unsigned __umulhi(unsigned x, unsigned y) { return __nvvm_mulhi_ui(x, y); }
TEXSCOPE_API long long __mul64hi(long long x, long long y) { return __nvvm_mulhi_ll(x, y); }
TEXSCOPE_API unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return __nvvm_mulhi_ull(x, y);
}
TEXSCOPE_API int __hadd(int x, int y) { return (0LL + x + y) >> 1; }
TEXSCOPE_API int __rhadd(int x, int y) { return (1LL + x + y) >> 1; }
TEXSCOPE_API unsigned __uhadd(unsigned x, unsigned y) { return (0ULL + x + y) >> 1; }
TEXSCOPE_API unsigned __urhadd(unsigned x, unsigned y) { return (1ULL + x + y) >> 1; }

/// `a` and `b` are one field of each word, and `top` is a field's highest value.
#define TEXSCOPE_PACKED_AS(name, bits, result)                        \
    TEXSCOPE_API unsigned name(unsigned x, unsigned y) {              \
        constexpr int top = (1 << bits) - 1;                          \
        unsigned packed = 0;                                          \
        for (int shift = 0; shift < 32; shift += bits) {              \
            const int a = x >> shift & top, b = y >> shift & top;     \
            packed |= (static_cast<unsigned>(result) & top) << shift; \
        }                                                             \
        return packed;                                                \
    }
#define TEXSCOPE_PACKED(name, result) \
    TEXSCOPE_PACKED_AS(name##4, 8, result) TEXSCOPE_PACKED_AS(name##2, 16, result)
TEXSCOPE_PACKED(__vadd, a + b)
TEXSCOPE_PACKED(__vsub, a - b)
TEXSCOPE_PACKED(__vaddus, a + b < top ? a + b : top)
TEXSCOPE_PACKED(__vsubus, a > b ? a - b : 0)
TEXSCOPE_PACKED(__vavgu, (a + b + 1) / 2)
TEXSCOPE_PACKED(__vhaddu, (a + b) / 2)
TEXSCOPE_PACKED(__vabsdiffu, a > b ? a - b : b - a)
TEXSCOPE_PACKED(__vminu, a < b ? a : b)
TEXSCOPE_PACKED(__vmaxu, a < b ? b : a)
TEXSCOPE_PACKED(__vcmpeq, a == b ? top : 0)
TEXSCOPE_PACKED(__vcmpgtu, a > b ? top : 0)
TEXSCOPE_PACKED(__vcmpltu, a < b ? top : 0)
TEXSCOPE_API unsigned __vsadu4(unsigned x, unsigned y) {
    return __dp4a(__vabsdiffu4(x, y), 0x01010101U, 0U);
}

template <class T>
TEXSCOPE_API T __ldg(const T* address) {
    return *address;
}
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg

TEXSCOPE_API void __trap() { __builtin_trap(); }
TEXSCOPE_API void __nanosleep(unsigned time) { asm volatile("nanosleep.u32 %0;" : : "r"(time)); }
TEXSCOPE_API long clock() { return __nvvm_read_ptx_sreg_clock64(); }
TEXSCOPE_API long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
