// An image with optimal tiling is mapped as a pointer.
// expect: mapped-as-wrong-kind error
// needs: vulkan
#include "../support/arrays.h"
#include "../support/vulkan_image.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const Vulkan vulkan;
    const SharedImage image(vulkan, 100, 60);
    if (fixed) return surface_on(image, 100, 60), exit_status();
    const cudaExternalMemoryHandleDesc handle = handle_of(image);
    const cudaExternalMemoryBufferDesc buffer{0, image.bytes};
    cudaExternalMemory_t memory = nullptr;
    void* texels = nullptr;
    cudaImportExternalMemory(&memory, &handle);
    cudaExternalMemoryGetMappedBuffer(&texels, memory, &buffer);  // here
    return fixed ? exit_status() : 0;
}
