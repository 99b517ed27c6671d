// Handles that are no argument of their own: inside a struct, and in device memory.
#include "../support/arrays.h"

struct Pass {
    float gain;
    cudaTextureObject_t in;
    cudaSurfaceObject_t out;
};

__device__ void amplify(const Pass& pass) {
    const float value = tex2D<float>(pass.in, threadIdx.x + 0.5f, threadIdx.y + 0.5f);
    surf2Dwrite(pass.gain * value, pass.out, threadIdx.x * sizeof(float), threadIdx.y);
}

__global__ void from_struct(Pass pass) { amplify(pass); }
__global__ void from_memory(const Pass* pass) { amplify(*pass); }

int main() {
    cudaArray_t arrays[] = {counting_array(), counting_array(), counting_array()};
    const cudaTextureObject_t in = make_texture(resource_of(arrays[0]));
    const Pass doubling{2, in, make_surface(arrays[1])}, tripling{3, in, make_surface(arrays[2])};

    from_struct<<<1, all_texels>>>(doubling);
    Pass* stored = zeroed_memory<Pass>(1);
    cudaMemcpy(stored, &tripling, sizeof(Pass), cudaMemcpyHostToDevice);
    from_memory<<<1, all_texels>>>(stored);
    cudaDeviceSynchronize();

    cudaFree(stored);
    cudaDestroySurfaceObject(tripling.out);
    cudaDestroySurfaceObject(doubling.out);
    cudaDestroyTextureObject(in);
    for (cudaArray_t array : arrays) cudaFreeArray(array);
    return exit_status();
}
