// The direction from the origin is 0 / 0 at the origin itself.
// expect: non-finite-value warning
#include "../support/arrays.h"

__global__ void direction(cudaSurfaceObject_t out, float epsilon) {
    const float x = threadIdx.x, y = threadIdx.y;
    surf2Dwrite(x / (hypotf(x, y) + epsilon), out, threadIdx.x * sizeof(float), threadIdx.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    const cudaSurfaceObject_t surface = make_surface(array);
    direction<<<1, all_texels>>>(surface, fixed ? 1e-6f : 0.0f);  // here
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
