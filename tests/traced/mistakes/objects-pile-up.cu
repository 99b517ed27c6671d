// Each frame makes a texture object and none is destroyed.
// expect: handle-leaked warning
#include "../support/arrays.h"

__global__ void fetch(cudaTextureObject_t in, float* out) {
    out[threadIdx.y * width + threadIdx.x] =
        tex2D<float>(in, threadIdx.x + 0.5f, threadIdx.y + 0.5f);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    float* out = zeroed_memory();
    const cudaResourceDesc resource = resource_of(array);
    const cudaTextureDesc sampler = clamping_sampler();
    for (int frame = 0; frame < 100; ++frame) {
        cudaTextureObject_t texture = 0;
        cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);  // here
        fetch<<<1, all_texels>>>(texture, out);
        cudaDeviceSynchronize();
        if (fixed) cudaDestroyTextureObject(texture);
    }
    cudaFree(out);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
