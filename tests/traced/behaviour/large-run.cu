// Many launches on more memory than is worth reading after each. One of them has a mistake.
#include "../support/arrays.h"

constexpr int floats = 8 << 20;

__global__ void count(float* sums, int beyond) {
    sums[threadIdx.x] += 1;
    if (beyond) sums[floats] = 0;
}

int main(int argc, char** argv) {
    float* sums = zeroed_memory(floats);
    for (int launch = 1; launch <= 200; ++launch) count<<<1, 1>>>(sums, launch == 100);
    if (has_argument(argc, argv, "free")) cudaFree(sums);
    return exit_status();
}
