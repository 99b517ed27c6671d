// Thread after thread asks for the same angles and filter weights, so recent answers are kept.
#pragma once

#include "core/portable.h"

namespace texscope::cpu {

/// Holds the complements of both floats' bits, so that a zeroed one says that NaN gives NaN.
struct Answer {
    u32 argument, result;
};

constexpr int answer_index_bits = 10;

struct Answers {
    using Table = Answer[1 << answer_index_bits];
    Table sine, cosine, exponential;
};

/// In a shared object each use of a thread's variable is a call. These calls are merged into one.
inline __attribute__((const, noinline)) Answers& own_answers() {
    static __thread Answers answers;
    return answers;
}

/// Ahead of a loop, this is the call that those inside are merged into.
TEXSCOPE_SHARED void find_answers_ahead() { asm volatile("" : : "r"(&own_answers())); }

/// Function(x), bit for bit. It must depend on nothing else.
template <auto Function>
TEXSCOPE_SHARED float remembered(Answers::Table Answers::*table, float x) {
    if (__builtin_constant_p(x)) return Function(x);
    const u32 argument = ~bits_as<u32>(x);
    Answer& answer = (own_answers().*table)[argument * 0x9e3779b1U >> (32 - answer_index_bits)];
    if (__builtin_expect(answer.argument != argument, 0))
        answer = {argument, ~bits_as<u32>(Function(x))};
    return bits_as<float>(~answer.result);
}

}  // namespace texscope::cpu
