// A cache of recent sinf, cosf and expf results: neighbouring threads often repeat an argument.
#pragma once

#include "core/portable.h"

namespace texscope::cpu {

/// Both floats' bits are stored inverted, so that a zeroed entry validly maps NaN to NaN.
struct CachedResult {
    u32 argument, result;
};

constexpr int math_cache_bits = 10;

struct MathCache {
    using Table = CachedResult[1 << math_cache_bits];
    Table sine, cosine, exponential;
};

/// In a shared library, each access to a thread-local variable is a function call. The `const`
/// attribute lets the compiler merge repeated calls to this function into one.
inline __attribute__((const, noinline)) MathCache& thread_math_cache() {
    static __thread MathCache answers;
    return answers;
}

/// Call before a loop, so that the compiler reuses this thread_math_cache() result inside it.
TEXSCOPE_SHARED void hoist_math_cache() { asm volatile("" : : "r"(&thread_math_cache())); }

/// Returns Function(x), bit for bit. Function must depend only on x.
template <auto Function>
TEXSCOPE_SHARED float cached_math(MathCache::Table MathCache::*table, float x) {
    if (__builtin_constant_p(x)) return Function(x);
    const u32 argument = ~bits_as<u32>(x);
    CachedResult& answer =
        (thread_math_cache().*table)[argument * 0x9e3779b1U >> (32 - math_cache_bits)];
    if (__builtin_expect(answer.argument != argument, 0))
        answer = {argument, ~bits_as<u32>(Function(x))};
    return bits_as<float>(~answer.result);
}

}  // namespace texscope::cpu
