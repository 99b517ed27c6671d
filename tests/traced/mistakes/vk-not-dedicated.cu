// A dedicated allocation is imported without its flag.
// expect: import-mismatch error
// needs: vulkan
#include "../support/arrays.h"
#include "../support/vulkan_image.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const Vulkan vulkan;
    const SharedImage image(vulkan, 100, 60, true);
    cudaExternalMemoryHandleDesc handle = handle_of(image);
    if (fixed) handle.flags = cudaExternalMemoryDedicated;
    cudaExternalMemory_t memory = nullptr;
    cudaImportExternalMemory(&memory, &handle);  // here
    return fixed ? exit_status() : 0;
}
