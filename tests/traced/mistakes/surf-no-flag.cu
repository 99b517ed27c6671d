// A surface is made on an array that lacks cudaArraySurfaceLoadStore.
// expect: surface-flag-missing warning
#include "../support/arrays.h"

__global__ void fill(cudaSurfaceObject_t out) {
    surf2Dwrite(100.0f + threadIdx.x, out, threadIdx.x * sizeof(float), threadIdx.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array(fixed ? cudaArraySurfaceLoadStore : cudaArrayDefault);
    const cudaResourceDesc resource = resource_of(array);
    cudaSurfaceObject_t surface = 0;
    cudaCreateSurfaceObject(&surface, &resource);  // here
    fill<<<1, all_texels>>>(surface);
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
