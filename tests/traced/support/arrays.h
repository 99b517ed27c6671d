// What the traced programs share. Nothing here is ever the mistake.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

constexpr int width = 8, height = 4;
constexpr size_t row_bytes = width * sizeof(float);
const dim3 all_texels(width, height);  // a block with one thread a texel

inline bool has_argument(int argc, char** argv, const char* word) {
    return argc > 1 && std::strcmp(argv[1], word) == 0;
}

// 1, 2, 3, ...
template <typename Texel = float>
std::vector<Texel> counting(size_t count = width * height) {
    std::vector<Texel> texels(count);
    std::iota(texels.begin(), texels.end(), Texel(1));
    return texels;
}

// A height of 0 makes a 1D array. No array is left unset, so that recordings repeat.
template <typename Texel>
cudaArray_t make_array(const std::vector<Texel>& texels, int columns, int rows,
                       unsigned flags = cudaArraySurfaceLoadStore) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
    const size_t bytes = columns * sizeof(Texel);
    cudaArray_t array = nullptr;
    cudaMallocArray(&array, &format, columns, rows, flags);
    cudaMemcpy2DToArray(array, 0, 0, texels.data(), bytes, bytes, rows ? rows : 1,
                        cudaMemcpyHostToDevice);
    return array;
}

template <typename Texel = float>
cudaArray_t counting_array(unsigned flags = cudaArraySurfaceLoadStore) {
    return make_array(counting<Texel>(), width, height, flags);
}

template <typename Value = float>
Value* zeroed_memory(size_t count = width * height) {
    Value* memory = nullptr;
    cudaMalloc(&memory, count * sizeof(Value));
    cudaMemset(memory, 0, count * sizeof(Value));
    return memory;
}

inline cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
}

// A zeroed descriptor asks for wrap, which earns a note.
inline cudaTextureDesc clamping_sampler() {
    cudaTextureDesc sampler{};
    for (auto& mode : sampler.addressMode) mode = cudaAddressModeClamp;
    return sampler;
}

inline cudaTextureObject_t make_texture(const cudaResourceDesc& resource,
                                        const cudaTextureDesc& sampler = clamping_sampler()) {
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
    return texture;
}

inline cudaSurfaceObject_t make_surface(cudaArray_t array) {
    const cudaResourceDesc resource = resource_of(array);
    cudaSurfaceObject_t surface = 0;
    cudaCreateSurfaceObject(&surface, &resource);
    return surface;
}

// The exit status of a correct program: 0 unless a call on this thread has failed.
inline int exit_status() {
    cudaDeviceSynchronize();
    const cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorName(error));
    return error == cudaSuccess ? 0 : 9;
}
