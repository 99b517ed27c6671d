// An array of height 1 is 2D, and surf1Dwrite on it is dropped without an error.
// expect: surface-unchanged warning
#include "../support/arrays.h"

__global__ void fill(cudaSurfaceObject_t out) {
    surf1Dwrite(1.5f, out, threadIdx.x * sizeof(float));
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = make_array(counting(width), width, fixed ? 0 : 1);
    const cudaSurfaceObject_t surface = make_surface(array);
    fill<<<1, width>>>(surface);  // here
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
