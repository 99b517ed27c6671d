// The kernel writes through a pointer that no allocation gave.
// expect: kernel-crashed error
// faults
#include "../support/arrays.h"

__global__ void fill(float* out) { out[threadIdx.y * width + threadIdx.x] = 100.0f + threadIdx.x; }

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    float* out = zeroed_memory();
    fill<<<1, all_texels>>>(fixed ? out : reinterpret_cast<float*>(0x1000));  // here
    cudaDeviceSynchronize();
    cudaFree(out);
    return fixed ? exit_status() : 0;
}
