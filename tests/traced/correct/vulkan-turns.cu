// Correct ways for CUDA and Vulkan to take turns: two images with a fence, polling, and a timeline
// that CUDA waits for before Vulkan has been told to signal it.
// needs: vulkan
#include "../support/arrays.h"
#include "../support/vulkan_image.h"

__global__ void paint(cudaSurfaceObject_t out, int frame) {
    surf2Dwrite(make_uchar4(threadIdx.x, threadIdx.y, frame, 255), out, threadIdx.x * 4,
                threadIdx.y);
}

int main() {
    const Vulkan vulkan;
    const SharedImage images[] = {
        {vulkan, width, height}, {vulkan, width, height}, {vulkan, width, height}};
    cudaSurfaceObject_t surfaces[3];
    for (int i = 0; i < 3; ++i) surfaces[i] = surface_on(images[i], width, height);
    for (int frame = 0; frame < 5; ++frame) {
        paint<<<1, all_texels>>>(surfaces[frame % 2], frame);
        while (cudaStreamQuery(nullptr) == cudaErrorNotReady) continue;
        vkQueueWaitIdle(vulkan.queue);
        const VkSubmitInfo batch = batch_of(images[frame % 2].download, nullptr, nullptr);
        vkQueueSubmit(vulkan.queue, 1, &batch, nullptr);
    }

    const SharedSemaphore timeline(vulkan, true);
    paint<<<1, all_texels>>>(surfaces[2], 10);
    timeline.signal_in_cuda(1);
    timeline.wait_in_cuda(2);
    paint<<<1, all_texels>>>(surfaces[2], 11);
    const uint64_t painted = 1, read = 2;
    const VkTimelineSemaphoreSubmitInfo values{
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &painted, 1, &read};
    VkSubmitInfo batch = batch_of(images[2].download, &timeline, &timeline);
    batch.pNext = &values;
    vkQueueSubmit(vulkan.queue, 1, &batch, nullptr);
    vkQueueWaitIdle(vulkan.queue);
    return images[0].rows[9].z == 4 && images[2].rows[9].z == 10 ? exit_status() : 1;
}
