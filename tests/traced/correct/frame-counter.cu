// Handles are small 64-bit integers, so these counters look just like the destroyed objects.
#include "../support/arrays.h"

__global__ void accumulate(float* sums, unsigned long long frame) {
    sums[threadIdx.y * width + threadIdx.x] += frame;
}

int main() {
    cudaArray_t array = counting_array();
    cudaTextureObject_t textures[3];
    for (auto& texture : textures) texture = make_texture(resource_of(array));
    for (auto texture : textures) cudaDestroyTextureObject(texture);
    cudaFreeArray(array);

    float* sums = zeroed_memory();
    for (unsigned long long frame = 0; frame <= 3; ++frame)
        accumulate<<<1, all_texels>>>(sums, frame);
    cudaDeviceSynchronize();
    cudaFree(sums);
    return exit_status();
}
