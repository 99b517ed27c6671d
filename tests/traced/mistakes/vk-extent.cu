// The array is narrower than the image.
// expect: import-mismatch error
// needs: vulkan
#include "../support/arrays.h"
#include "../support/vulkan_image.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const Vulkan vulkan;
    const SharedImage image(vulkan, 100, 60);
    cudaExternalMemoryHandleDesc handle = handle_of(image);
    cudaExternalMemory_t memory = nullptr;
    cudaImportExternalMemory(&memory, &handle);
    cudaExternalMemoryMipmappedArrayDesc array = rgba8_array(100, 60);
    if (!fixed) array.extent.width = 50;
    cudaMipmappedArray_t levels = nullptr;
    cudaExternalMemoryGetMappedMipmappedArray(&levels, memory, &array);  // here
    return fixed ? exit_status() : 0;
}
