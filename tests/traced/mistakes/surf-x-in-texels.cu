// A surface's x counts bytes, and one that counts texels is misaligned.
// expect: kernel-crashed error
// faults
#include "../support/arrays.h"

__global__ void fill(cudaSurfaceObject_t out, int x_step) {
    surf2Dwrite(100.0f, out, threadIdx.x * x_step, threadIdx.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    const cudaSurfaceObject_t surface = make_surface(array);
    fill<<<1, all_texels>>>(surface, fixed ? sizeof(float) : 1);  // here
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
