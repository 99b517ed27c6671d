// The texture object is never made, so the kernel gets 0.
// expect: handle-destroyed warning
#include "../support/arrays.h"

__global__ void fetch(cudaTextureObject_t in, float* out) {
    out[threadIdx.y * width + threadIdx.x] =
        tex2D<float>(in, threadIdx.x + 0.5f, threadIdx.y + 0.5f);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    float* out = zeroed_memory();
    const cudaTextureObject_t texture = fixed ? make_texture(resource_of(array)) : 0;
    fetch<<<1, all_texels>>>(texture, out);  // here
    cudaDeviceSynchronize();
    if (texture) cudaDestroyTextureObject(texture);
    cudaFree(out);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
