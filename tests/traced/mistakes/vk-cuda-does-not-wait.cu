// CUDA paints the next frame while Vulkan may still be reading the last.
// expect: interop-missing-wait warning
// needs: vulkan
#include "../support/arrays.h"
#include "../support/vulkan_image.h"

__global__ void paint(cudaSurfaceObject_t out, int frame) {
    surf2Dwrite(make_uchar4(threadIdx.x, threadIdx.y, frame, 255), out, threadIdx.x * 4,
                threadIdx.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const Vulkan vulkan;
    const SharedImage image(vulkan, width, height);
    const cudaSurfaceObject_t surface = surface_on(image, width, height);
    const SharedSemaphore painted(vulkan), read(vulkan);
    for (int frame = 0; frame < 3; ++frame) {
        if (fixed && frame > 0) read.wait_in_cuda();
        paint<<<1, all_texels>>>(surface, frame);  // here
        painted.signal_in_cuda();
        const VkSubmitInfo batch = batch_of(image.download, &painted, fixed ? &read : nullptr);
        vkQueueSubmit(vulkan.queue, 1, &batch, nullptr);
    }
    vkQueueWaitIdle(vulkan.queue);
    return fixed ? exit_status() : 0;
}
