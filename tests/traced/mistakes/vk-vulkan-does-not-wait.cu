// Vulkan reads the image while the kernel may still be painting it.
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
    for (int frame = 0; frame < 3; ++frame) {
        paint<<<1, all_texels>>>(surface, frame);
        if (fixed) cudaStreamSynchronize(nullptr);
        const VkSubmitInfo batch = batch_of(image.download, nullptr, nullptr);
        vkQueueSubmit(vulkan.queue, 1, &batch, nullptr);  // here
        vkQueueWaitIdle(vulkan.queue);
    }
    return fixed ? exit_status() : 0;
}
