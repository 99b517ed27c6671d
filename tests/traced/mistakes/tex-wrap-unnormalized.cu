// Without normalized coordinates, wrap acts as clamp.
// expect: address-mode-ignored note
#include "../support/arrays.h"

__global__ void scroll(cudaTextureObject_t in, float* out, float2 scale) {
    const float x = threadIdx.x + 3.5f, y = threadIdx.y + 0.5f;
    out[threadIdx.y * width + threadIdx.x] = tex2D<float>(in, x * scale.x, y * scale.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    float* out = zeroed_memory();
    const cudaResourceDesc resource = resource_of(array);
    cudaTextureDesc sampler = clamping_sampler();
    sampler.addressMode[0] = sampler.addressMode[1] = cudaAddressModeWrap;
    sampler.normalizedCoords = fixed;
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);  // here
    const float2 scale = fixed ? make_float2(1.0f / width, 1.0f / height) : make_float2(1, 1);
    scroll<<<1, all_texels>>>(texture, out, scale);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(texture);
    cudaFree(out);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
