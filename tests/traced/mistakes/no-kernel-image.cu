// Built for Turing alone and without PTX, so no later GPU can run it.
// expect: no-kernel-image error
// broken-flags: -gencode arch=compute_75,code=sm_75
#include "../support/arrays.h"

__global__ void fill(float* out) { out[threadIdx.y * width + threadIdx.x] = 100.0f + threadIdx.x; }

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    float* out = zeroed_memory();
    fill<<<1, all_texels>>>(out);  // here
    cudaDeviceSynchronize();
    cudaFree(out);
    return fixed ? exit_status() : 0;
}
