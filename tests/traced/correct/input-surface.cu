// Surfaces that are only read never change, and that is no mistake.
#include "../support/arrays.h"

__global__ void mirror(cudaSurfaceObject_t in, cudaSurfaceObject_t out) {
    const float value =
        surf2Dread<float>(in, (width - 1 - threadIdx.x) * sizeof(float), threadIdx.y);
    surf2Dwrite(value, out, threadIdx.x * sizeof(float), threadIdx.y);
}

__global__ void negate(cudaSurfaceObject_t image, float* result) {
    result[threadIdx.y * width + threadIdx.x] =
        -surf2Dread<float>(image, threadIdx.x * sizeof(float), threadIdx.y);
}

int main() {
    cudaArray_t source = counting_array(), mirrored = counting_array();
    const cudaSurfaceObject_t in = make_surface(source), out = make_surface(mirrored);
    float* negated = zeroed_memory();
    mirror<<<1, all_texels>>>(in, out);
    negate<<<1, all_texels>>>(in, negated);
    negate<<<1, all_texels>>>(in, negated);  // a repeat, which changes nothing
    cudaDeviceSynchronize();

    cudaFree(negated);
    cudaDestroySurfaceObject(out);
    cudaDestroySurfaceObject(in);
    cudaFreeArray(mirrored);
    cudaFreeArray(source);
    return exit_status();
}
