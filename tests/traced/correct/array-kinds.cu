// Every kind of array, written through surfaces. A texel holds x + 10 y + 100 z.
#include <cuda_fp16.h>

#include "../support/arrays.h"

__device__ int position_code() { return threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z; }
__device__ uchar4 position_colour(int alpha) {
    return make_uchar4(threadIdx.x, threadIdx.y, threadIdx.z, alpha);
}

__global__ void fill_line(cudaSurfaceObject_t out) {
    surf1Dwrite(0.5f + position_code(), out, threadIdx.x * sizeof(float));
}

__global__ void fill_colours(cudaSurfaceObject_t out, int alpha) {
    surf2Dwrite(position_colour(alpha), out, threadIdx.x * sizeof(uchar4), threadIdx.y);
}

__global__ void fill_halves(cudaSurfaceObject_t out) {
    const unsigned short bits = __half_as_ushort(__float2half(0.5f + position_code()));
    surf2Dwrite(bits, out, threadIdx.x * sizeof(bits), threadIdx.y);
}

__global__ void fill_volume(cudaSurfaceObject_t out) {
    surf3Dwrite(0.5f + position_code(), out, threadIdx.x * sizeof(float), threadIdx.y, threadIdx.z);
}

__global__ void fill_layers(cudaSurfaceObject_t out) {
    surf2DLayeredwrite(position_colour(128), out, threadIdx.x * sizeof(uchar4), threadIdx.y,
                       threadIdx.z);
}

__global__ void fill_faces(cudaSurfaceObject_t out) {
    surfCubemapwrite(0.5f + position_code(), out, threadIdx.x * sizeof(float), threadIdx.y,
                     threadIdx.z);
}

// Runs `launch(surface, block)` on a new array, with one thread a texel.
template <typename Launch>
void fill_new_array(cudaChannelFormatDesc format, cudaExtent size, unsigned flags, Launch launch) {
    cudaArray_t array = nullptr;
    cudaMalloc3DArray(&array, &format, size, flags | cudaArraySurfaceLoadStore);
    const cudaSurfaceObject_t surface = make_surface(array);
    launch(surface, dim3(size.width, size.height ? size.height : 1, size.depth ? size.depth : 1));
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
}

int main() {
    const auto floats = cudaCreateChannelDesc<float>(), colours = cudaCreateChannelDesc<uchar4>();
    fill_new_array(floats, {16, 0, 0}, 0,
                   [](auto out, dim3 block) { fill_line<<<1, block>>>(out); });
    fill_new_array(colours, {8, 4, 0}, 0,
                   [](auto out, dim3 block) { fill_colours<<<1, block>>>(out, 255); });
    fill_new_array(cudaCreateChannelDescHalf(), {6, 5, 0}, 0,
                   [](auto out, dim3 block) { fill_halves<<<1, block>>>(out); });
    fill_new_array(floats, {5, 4, 3}, 0,
                   [](auto out, dim3 block) { fill_volume<<<1, block>>>(out); });
    fill_new_array(colours, {4, 3, 2}, cudaArrayLayered,
                   [](auto out, dim3 block) { fill_layers<<<1, block>>>(out); });
    fill_new_array(floats, {4, 4, 6}, cudaArrayCubemap,
                   [](auto out, dim3 block) { fill_faces<<<1, block>>>(out); });

    constexpr int levels = 3;
    cudaMipmappedArray_t pyramid = nullptr;
    cudaMallocMipmappedArray(&pyramid, &colours, {8, 8, 0}, levels, cudaArraySurfaceLoadStore);
    for (int level = 0; level < levels; ++level) {
        cudaArray_t array = nullptr;
        cudaGetMipmappedArrayLevel(&array, pyramid, level);
        const cudaSurfaceObject_t surface = make_surface(array);
        fill_colours<<<1, dim3(8 >> level, 8 >> level)>>>(surface, 200 + level);
        cudaDeviceSynchronize();
        cudaDestroySurfaceObject(surface);
    }
    cudaFreeMipmappedArray(pyramid);
    return exit_status();
}
