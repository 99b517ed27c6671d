// The import's size is that of the texels, and the image takes more.
// expect: import-mismatch error
// needs: vulkan
#include "../support/arrays.h"
#include "../support/vulkan_image.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const Vulkan vulkan;
    const SharedImage image(vulkan, 100, 60);
    cudaExternalMemoryHandleDesc handle = handle_of(image);
    if (!fixed) handle.size = 100 * 60 * 4;
    cudaExternalMemory_t memory = nullptr;
    cudaImportExternalMemory(&memory, &handle);
    cudaExternalMemoryMipmappedArrayDesc array = rgba8_array(100, 60);
    cudaMipmappedArray_t levels = nullptr;
    cudaExternalMemoryGetMappedMipmappedArray(&levels, memory, &array);  // here
    return fixed ? exit_status() : 0;
}
