// A cache of recent sinf, cosf and expf results: neighbouring threads often repeat an argument.
#pragma once

#include "core/portable.h"

namespace texscope::cpu {

/// Holds the complements of both floats' bits, so that a zeroed one says that NaN gives NaN.
struct CachedResult {
    u32 argument, result;
};

constexpr int math_cache_bits = 10;

struct MathCache {
    using Table = CachedResult[1 << math_cache_bits];
    Table sine, cosine, exponential;
};

/// In a shared object each use of a thread's variable is a call. These calls are merged into one.
inline __attribute__((const, noinline)) MathCache& thread_math_cache() {
    static __thread MathCache answers;
    return answers;
}

/// Ahead of a loop, this is the call that those inside are merged into.
TEXSCOPE_SHARED void hoist_math_cache() { asm volatile("" : : "r"(&thread_math_cache())); }

/// Function(x), bit for bit. It must depend on nothing else.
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
