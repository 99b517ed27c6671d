// The import is larger than Vulkan's allocation.
// expect: import-mismatch error
// needs: vulkan
#include "../support/arrays.h"
#include "../support/vulkan_image.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const Vulkan vulkan;
    const SharedImage image(vulkan, 100, 60);
    cudaExternalMemoryHandleDesc handle = handle_of(image);
    if (!fixed) handle.size *= 4;
    cudaExternalMemory_t memory = nullptr;
    cudaImportExternalMemory(&memory, &handle);  // here
    return fixed ? exit_status() : 0;
}
