// More launches than a small budget has room for.
#include "../support/arrays.h"

__global__ void count(float* sums) { sums[threadIdx.y * width + threadIdx.x] += 1; }

int main() {
    float* sums = zeroed_memory();
    for (int launch = 0; launch < 500; ++launch) count<<<1, all_texels>>>(sums);
    cudaDeviceSynchronize();
    cudaFree(sums);
    return exit_status();
}
