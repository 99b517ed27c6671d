// A long capture with few distinct snapshots: many-calls [CALLS]
// no-fixture
#include <cstdlib>

#include "../support/arrays.h"

__global__ void fill(cudaSurfaceObject_t out, float value) {
    surf2Dwrite(value, out, threadIdx.x * sizeof(float), threadIdx.y);
}

int main(int argc, char** argv) {
    const int calls = argc > 1 ? std::atoi(argv[1]) : 1000;
    cudaArray_t array = counting_array();
    for (int round = 0; 4 * round < calls; ++round) {
        const cudaSurfaceObject_t surface = make_surface(array);
        fill<<<1, all_texels>>>(surface, round % 16);
        cudaDeviceSynchronize();
        cudaDestroySurfaceObject(surface);
    }
    cudaFreeArray(array);
    return exit_status();
}
