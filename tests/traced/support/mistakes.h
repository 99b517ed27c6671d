// For programs with many mistakes in their kernels. With the argument `fixed`, they make none.
#pragma once

#include "arrays.h"

inline bool fixed = false;

/// The first value in the correct program, and the second in the faulty one.
template <typename T>
T right_or(T right, T wrong) {
    return fixed ? right : wrong;
}

__device__ inline int texel_index() { return threadIdx.y * width + threadIdx.x; }

/// Waits for all work, and prints a digest of the bytes.
template <typename T>
void print_memory(const char* name, const T* memory, size_t count = width * height) {
    std::vector<unsigned char> bytes(count * sizeof(T));
    cudaMemcpy(bytes.data(), memory, bytes.size(), cudaMemcpyDeviceToHost);
    unsigned long long digest = 0;
    for (const unsigned char byte : bytes) digest = digest * 1000003 + byte;
    std::printf("%s %016llx\n", name, digest);
}

template <typename T = float>
T* counting_memory(size_t count = width * height) {
    T* memory = nullptr;
    cudaMalloc(&memory, count * sizeof(T));
    cudaMemcpy(memory, counting<T>(count).data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return memory;
}
