// Texture objects on pitched and on linear memory, combined into an array.
#include "../support/arrays.h"

__global__ void combine(cudaTextureObject_t pitched, cudaTextureObject_t linear,
                        cudaSurfaceObject_t out) {
    const int x = threadIdx.x, y = threadIdx.y;
    const float sum =
        tex2D<float>(pitched, x + 0.5f, y + 0.5f) + 100 * tex1Dfetch<float>(linear, x);
    surf2Dwrite(sum, out, x * sizeof(float), y);
}

int main() {
    const auto format = cudaCreateChannelDesc<float>();
    const auto texels = counting();

    void* rows = nullptr;
    size_t pitch = 0;
    cudaMallocPitch(&rows, &pitch, row_bytes, height);
    cudaMemset(rows, 0, pitch * height);
    cudaMemcpy2D(rows, pitch, texels.data(), row_bytes, row_bytes, height, cudaMemcpyHostToDevice);
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {rows, format, width, height, pitch};
    const cudaTextureObject_t pitched = make_texture(resource);

    float* line = zeroed_memory(width);
    cudaMemcpy(line, texels.data(), row_bytes, cudaMemcpyHostToDevice);
    resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {line, format, row_bytes};
    const cudaTextureObject_t linear = make_texture(resource);

    cudaArray_t array = counting_array();
    const cudaSurfaceObject_t out = make_surface(array);
    combine<<<1, all_texels>>>(pitched, linear, out);
    cudaDeviceSynchronize();

    cudaDestroySurfaceObject(out);
    cudaDestroyTextureObject(linear);
    cudaDestroyTextureObject(pitched);
    cudaFreeArray(array);
    cudaFree(line);
    cudaFree(rows);
    return exit_status();
}
