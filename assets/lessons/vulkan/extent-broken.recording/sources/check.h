// Prints a runtime call that fails. Nothing here is the mistake.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>

#define CHECK(call) succeeded(call, #call)

inline bool succeeded(cudaError_t error, const char* call) {
    if (error != cudaSuccess)
        std::printf("%.*s: %s (%d)\n", int(std::strcspn(call, "(")), call, cudaGetErrorName(error),
                    int(error));
    return error == cudaSuccess;
}
