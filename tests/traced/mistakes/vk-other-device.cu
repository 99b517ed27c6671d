// Vulkan runs on a device that is not CUDA's.
// expect: interop-wrong-gpu error
// needs: vulkan lavapipe
#include "../support/arrays.h"
#include "../support/vulkan_image.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const Vulkan vulkan(fixed);
    const SharedImage image(vulkan, 100, 60);
    cudaExternalMemoryHandleDesc handle = handle_of(image);
    cudaExternalMemory_t memory = nullptr;
    cudaImportExternalMemory(&memory, &handle);  // here
    return fixed ? exit_status() : 0;
}
