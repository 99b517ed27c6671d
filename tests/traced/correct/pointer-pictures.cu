// Pictures written to a plain pointer and to pitched memory, as most real kernels do.
#include "../support/arrays.h"

__global__ void shade(cudaTextureObject_t in, uchar4* out, int width, int height) {
    const int x = threadIdx.x, y = threadIdx.y;
    if (x >= width || y >= height) return;
    out[y * width + x] = make_uchar4(tex2D<float>(in, x + 0.5f, y + 0.5f), 32 * x, 64 * y, 255);
}

__global__ void halve(cudaTextureObject_t in, char* out, size_t pitch) {
    const int x = threadIdx.x, y = threadIdx.y;
    reinterpret_cast<float*>(out + y * pitch)[x] = tex2D<float>(in, x + 0.5f, y + 0.5f) / 2;
}

int main() {
    cudaArray_t array = counting_array(cudaArrayDefault);
    const cudaTextureObject_t in = make_texture(resource_of(array));

    uchar4* packed = zeroed_memory<uchar4>();
    shade<<<1, all_texels>>>(in, packed, width, height);

    char* pitched = nullptr;
    size_t pitch = 0;
    cudaMallocPitch(&pitched, &pitch, row_bytes, height);
    cudaMemset(pitched, 0, pitch * height);
    halve<<<1, all_texels>>>(in, pitched, pitch);
    cudaDeviceSynchronize();

    cudaFree(pitched);
    cudaFree(packed);
    cudaDestroyTextureObject(in);
    cudaFreeArray(array);
    return exit_status();
}
