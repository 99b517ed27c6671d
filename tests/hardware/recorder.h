// What the two recorders share.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "sampler_cases.h"

inline void check(cudaError_t status, const char* attempt) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "cannot %s: %s\n", attempt, cudaGetErrorString(status));
    std::exit(1);
}

/// Below 0 if the text is no number from 0 to 2^31 - 1.
inline int whole_number(const char* text) {
    char* end = nullptr;
    const long long value = std::strtoll(text, &end, 10);
    return end == text || *end != 0 || value < 0 || value > INT32_MAX ? -1
                                                                      : static_cast<int>(value);
}

inline unsigned blocks_for(std::size_t threads) {
    return static_cast<unsigned>((threads + 255) / 256);
}

template <class T>
T* upload(const T* values, std::size_t count) {
    T* copy = nullptr;
    check(cudaMalloc(&copy, count * sizeof(T)), "allocate memory");
    if (values)
        check(cudaMemcpy(copy, values, count * sizeof(T), cudaMemcpyHostToDevice), "upload");
    return copy;
}

inline cudaChannelFormatDesc channels_of(const Format& format) {
    cudaChannelFormatKind kind = cudaChannelFormatKindUnsigned;
    if (format.kind == Kind::snorm || format.kind == Kind::signed_int)
        kind = cudaChannelFormatKindSigned;
    if (format.kind == Kind::floating) kind = cudaChannelFormatKindFloat;
    const auto bits = [&](int channel) { return channel < format.channels ? format.bits : 0; };
    return {bits(0), bits(1), bits(2), bits(3), kind};
}

inline const char* address_name(cudaTextureAddressMode mode) {
    const char* const names[] = {"wrap", "clamp", "mirror", "border"};
    return names[mode];
}

inline void print_results(const std::vector<uint4>& results) {
    std::printf(R"("results":[)");
    for (std::size_t i = 0; i < results.size(); ++i) {
        const uint4 words = results[i];
        std::printf(R"(%s"%08x %08x %08x %08x")", i ? "," : "", words.x, words.y, words.z, words.w);
    }
    std::puts("]}");
}
