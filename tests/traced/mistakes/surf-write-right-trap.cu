// One column of threads writes beyond the right edge, in the default trap mode.
// expect: kernel-crashed error
// faults
#include "../support/arrays.h"

__global__ void fill(cudaSurfaceObject_t out) {
    surf2Dwrite(100.0f + threadIdx.x, out, threadIdx.x * sizeof(float), threadIdx.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    const cudaSurfaceObject_t surface = make_surface(array);
    fill<<<1, dim3(fixed ? width : width + 1, height)>>>(surface);  // here
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
