// Kernels from CUB, Thrust and cuRAND, which race in ways of their own.
#include <curand_kernel.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <cub/block/block_reduce.cuh>

#include "../support/mistakes.h"

__global__ void noise(int* out, int* sums) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    curandStatePhilox4_32_10_t state;
    curand_init(7, i, 0, &state);
    const int value = out[i] = 100 * curand_normal(&state);
    using Reduce = cub::BlockReduce<int, 256>;
    __shared__ Reduce::TempStorage storage;
    const int sum = Reduce(storage).Sum(value);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

int main() {
    constexpr int blocks = 200, count = 256 * blocks;
    int* values = zeroed_memory<int>(count);
    int* sums = zeroed_memory<int>(blocks);
    noise<<<blocks, 256>>>(values, sums);
    thrust::sort(thrust::device, values, values + count);
    thrust::inclusive_scan(thrust::device, values, values + count, values);
    print_memory("sums", sums, blocks);
    print_memory("scan", values, count);
    std::puts("done");
    return exit_status();
}
