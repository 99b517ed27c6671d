// Paints a row of colours with surf1Dwrite, on every device.
#include "check.h"

constexpr int width = 32;

__global__ void paint(cudaSurfaceObject_t out) {
    const int x = threadIdx.x;
    const uchar4 color = make_uchar4(8 * x, 255 - 15 * abs(x - 16), 255 - 8 * x, 255);
    surf1Dwrite(color, out, x * sizeof(uchar4));
}

int count_painted_texels() {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
    const size_t height = 1;
    cudaArray_t array = nullptr;
    if (!CHECK(cudaMallocArray(&array, &format, width, height, cudaArraySurfaceLoadStore)))
        return 0;
    uchar4 texels[width] = {};
    const size_t bytes = sizeof texels;
    CHECK(cudaMemcpy2DToArray(array, 0, 0, texels, bytes, bytes, 1, cudaMemcpyHostToDevice));

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaSurfaceObject_t surface = 0;
    CHECK(cudaCreateSurfaceObject(&surface, &resource));
    paint<<<1, width>>>(surface);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());

    CHECK(cudaMemcpy2DFromArray(texels, bytes, array, 0, 0, bytes, 1, cudaMemcpyDeviceToHost));
    CHECK(cudaDestroySurfaceObject(surface));
    CHECK(cudaFreeArray(array));
    int painted = 0;
    for (const uchar4& texel : texels) painted += texel.w == 255;
    return painted;
}

int main() {
    int count = 0;
    CHECK(cudaGetDeviceCount(&count));
    for (int device = 0; device < count; ++device) {
        cudaDeviceProp properties{};
        CHECK(cudaGetDeviceProperties(&properties, device));
        if (!CHECK(cudaSetDevice(device))) continue;
        const int painted = count_painted_texels();
        std::printf("cuda:%d, %s: %d of %d texels written\n", device, properties.name, painted,
                    width);
    }
}
