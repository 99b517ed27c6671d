// What a kernel's printf and assert are told about its launch, and what they record in return.
// Shared with kernels: see portable.h. All records start as zeros. Addresses are the device's.
#pragma once

#include "core/portable.h"

namespace texscope {

/// Threads are numbered block by block, row by row.
struct AssertRecord {
    u64 failures;
    u64 best_rank;  // ~thread of the lowest thread so far
};

constexpr int printf_capacity = 200;
constexpr int printf_arguments = 16;
constexpr int printf_text_bytes = 400;

struct PrintfCall {
    u32 thread, launch, argument_count;
    char kinds[printf_arguments];  // i: 32 bits, l: 64 bits, f: double, s: an offset into text
    u64 arguments[printf_arguments];
    char text[printf_text_bytes];  // the format, then each string argument
};

struct PrintfRecord {
    u64 count;  // may exceed the capacity
    PrintfCall calls[printf_capacity];
};

struct LaunchState {
    u64 asserts;   // an AssertRecord for each intercepted call
    u64 printed;   // PrintfRecord
    u32 launch;    // counts from 0 since the records were cleared
    u32 is_trial;  // 1: a trial launch, which records only history and writes no surface
};

}  // namespace texscope
