// The surface object is never made, so the kernel gets 0.
// expect: handle-destroyed warning
#include "../support/arrays.h"

__global__ void fill(cudaSurfaceObject_t out) {
    surf2Dwrite(100.0f + threadIdx.x, out, threadIdx.x * sizeof(float), threadIdx.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    const cudaSurfaceObject_t surface = fixed ? make_surface(array) : 0;
    fill<<<1, all_texels>>>(surface);  // here
    cudaDeviceSynchronize();
    if (surface) cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
