// A block of 64 x 64 has 4096 threads, and the limit is 1024.
// expect: cuda-call-failed error
#include "../support/arrays.h"

__global__ void fill(float* out) {
    if (threadIdx.x < width && threadIdx.y < height)
        out[threadIdx.y * width + threadIdx.x] = 100.0f;
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    float* out = zeroed_memory();
    const dim3 block = fixed ? dim3(16, 16) : dim3(64, 64);
    fill<<<1, block>>>(out);  // here
    cudaDeviceSynchronize();
    cudaFree(out);
    return fixed ? exit_status() : 0;
}
