// printf and assert for kernels on either device. A Site is one call in the user's source: the
// compile step turns `printf(...)` into `::texscope::Site(7).printf(...)`.
#pragma once

#include "core/launch_state.h"

#define TEXSCOPE_RARE inline __device__ __noinline__
#define TEXSCOPE_INLINE __device__ __forceinline__

// Raw words, because a __constant__ variable may not have a constructor.
__constant__ unsigned long long texscope_launch_state[sizeof(texscope::LaunchState) / 8];

namespace texscope {

TEXSCOPE_INLINE const LaunchState& launch_state() {
    return *reinterpret_cast<const LaunchState*>(texscope_launch_state);
}

template <class T>
TEXSCOPE_INLINE T* pointer_to(u64 address) {
    return reinterpret_cast<T*>(address);
}

TEXSCOPE_INLINE u32 block_threads() { return blockDim.x * blockDim.y; }
TEXSCOPE_INLINE u32 block_number() { return blockIdx.y * gridDim.x + blockIdx.x; }
TEXSCOPE_INLINE u32 thread_number() {
    return block_number() * block_threads() + threadIdx.y * blockDim.x + threadIdx.x;
}

/// Keeps the lowest thread, so that reports are the same from run to run.
TEXSCOPE_RARE void record_failure(u32 site) {
    if (launch_state().is_trial != 0) return;
    AssertRecord& record = pointer_to<AssertRecord>(launch_state().asserts)[site];
    atomicAdd(&record.failures, u64{1});
    atomicMax(&record.best_rank, ~u64{thread_number()});
}

struct PrintfWriter {
    PrintfCall& call;
    int text_used;

    __device__ u64 add_text(const char* text) {
        const int start = text_used;
        while (text != nullptr && *text != 0 && text_used < printf_text_bytes - 1)
            call.text[text_used++] = *text++;
        call.text[text_used] = 0;
        if (text_used < printf_text_bytes - 1) ++text_used;
        return start;
    }
    __device__ void put(char kind, u64 bits) {
        if (call.argument_count == printf_arguments) return;
        call.kinds[call.argument_count] = kind;
        call.arguments[call.argument_count++] = bits;
    }
    __device__ void add(double value) { put('f', bits_as<u64>(value)); }
    __device__ void add(int value) { put('i', static_cast<u32>(value)); }
    __device__ void add(unsigned value) { put('i', value); }
    __device__ void add(long value) { put('l', value); }
    __device__ void add(unsigned long value) { put('l', value); }
    __device__ void add(long long value) { put('l', value); }
    __device__ void add(unsigned long long value) { put('l', value); }
    __device__ void add(const char* text) { put('s', add_text(text)); }
    __device__ void add(const volatile void* pointer) { put('l', reinterpret_cast<u64>(pointer)); }
};

struct Site {
    u32 site;
    TEXSCOPE_INLINE explicit Site(u32 number) : site(number) {}

    template <class... Arguments>
    TEXSCOPE_RARE int printf(const char* format, Arguments... arguments) const {
        if (launch_state().is_trial != 0) return sizeof...(arguments);
        PrintfRecord& record = *pointer_to<PrintfRecord>(launch_state().printed);
        const u64 slot = atomicAdd(&record.count, u64{1});
        if (slot >= printf_capacity) return sizeof...(arguments);
        PrintfWriter writer{record.calls[slot], 0};
        writer.call.thread = thread_number();
        writer.call.launch = launch_state().launch;
        writer.call.argument_count = 0;
        writer.add_text(format);
        (writer.add(arguments), ...);
        return sizeof...(arguments);
    }

    /// Reports and carries on, where a real assert would end CUDA for the process.
    template <class Condition>
    TEXSCOPE_INLINE void require(const Condition& holds) const {
        if (!holds) record_failure(site);
    }
};

}  // namespace texscope
