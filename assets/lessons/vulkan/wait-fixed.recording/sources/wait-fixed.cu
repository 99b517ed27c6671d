// Each frame a kernel paints a shared image, and Vulkan reads it.
#include "check.h"
#include "vulkan_image.h"

constexpr int width = 96, height = 64;

__global__ void paint(cudaSurfaceObject_t image, int frame) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const bool is_disc = hypotf(x - 24 - 24 * frame, y - 32) < 20;
    surf2Dwrite(make_uchar4(is_disc ? 250 : 20, is_disc ? 190 : y * 2, 90, 255), image, x * 4, y);
}

int main() {
    const Vulkan vulkan;
    const SharedImage image(vulkan, width, height);
    const cudaSurfaceObject_t surface = surface_on(image, width, height);
    const SharedSemaphore painted(vulkan);
    const SharedSemaphore read(vulkan);
    for (int frame = 0; frame < 3; ++frame) {
        if (frame > 0) read.wait_in_cuda();
        paint<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(surface, frame);
        painted.signal_in_cuda();
        const VkSubmitInfo batch = batch_of(image.download, &painted, &read);
        VK(vkQueueSubmit(vulkan.queue, 1, &batch, nullptr));
    }
    VK(vkQueueWaitIdle(vulkan.queue));
    CHECK(cudaDeviceSynchronize());
}
