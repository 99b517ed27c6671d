// Vulkan uploads a picture into a shared image, and a kernel inverts it.
#include "check.h"
#include "vulkan_image.h"

constexpr int width = 128, height = 64;

__global__ void invert(cudaSurfaceObject_t image, int columns, int rows) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= columns || y >= rows) return;
    const uchar4 texel = surf2Dread<uchar4>(image, x * 4, y);
    surf2Dwrite(make_uchar4(255 - texel.x, 255 - texel.y, 255 - texel.z, 255), image, x * 4, y);
}

int main() {
    const Vulkan vulkan;
    const SharedImage image(vulkan, width, height);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const bool is_disc = (x - 64) * (x - 64) + (y - 32) * (y - 32) < 24 * 24;
            image.rows[y * width + x] = make_uchar4(x * 2, y * 4, is_disc ? 240 : 40, 255);
        }
    }
    vulkan.run(image.upload);

    const cudaExternalMemoryHandleDesc handle = handle_of(image);
    cudaExternalMemory_t memory = nullptr;
    CHECK(cudaImportExternalMemory(&memory, &handle));

    cudaExternalMemoryMipmappedArrayDesc array{};
    array.formatDesc = cudaCreateChannelDesc<uchar4>();
    array.extent = make_cudaExtent(height, width, 0);
    array.flags = cudaArraySurfaceLoadStore;
    array.numLevels = 1;
    cudaMipmappedArray_t levels = nullptr;
    if (!CHECK(cudaExternalMemoryGetMappedMipmappedArray(&levels, memory, &array))) return 0;

    invert<<<dim3(8, 8), dim3(16, 16)>>>(surface_on(levels), array.extent.width,
                                         array.extent.height);
    CHECK(cudaDeviceSynchronize());
}
