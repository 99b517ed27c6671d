// A Vulkan device and one image that it shares with CUDA. It needs no window. Nothing here is ever
// the mistake.
#pragma once

#include <cuda_runtime.h>
#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define VK(call)                                                    \
    if (const VkResult result = call; result != VK_SUCCESS) {       \
        std::fprintf(stderr, "%s failed with %d\n", #call, result); \
        std::exit(3);                                               \
    }

struct Vulkan {
    VkPhysicalDevice physical = nullptr;
    VkDevice device = nullptr;
    VkQueue queue = nullptr;
    VkCommandPool pool = nullptr;

    /// On the GPU of CUDA's device 0, or else on a device that is not.
    explicit Vulkan(bool on_cuda_device = true) {
        VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
        application.apiVersion = VK_API_VERSION_1_2;
        const VkInstanceCreateInfo wanted{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0,
                                          &application};
        VkInstance instance = nullptr;
        VK(vkCreateInstance(&wanted, nullptr, &instance));
        cudaDeviceProp cuda{};
        cudaGetDeviceProperties(&cuda, 0);
        VkPhysicalDevice all[16];
        uint32_t count = 16;
        vkEnumeratePhysicalDevices(instance, &count, all);
        for (uint32_t i = 0; i < count && !physical; ++i) {
            VkPhysicalDeviceIDProperties id{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
            VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                                   &id};
            vkGetPhysicalDeviceProperties2(all[i], &properties);
            if ((std::memcmp(id.deviceUUID, &cuda.uuid, VK_UUID_SIZE) == 0) == on_cuda_device)
                physical = all[i];
        }
        VK(physical ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_DRIVER);
        const float priority = 1;
        const VkDeviceQueueCreateInfo queues{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
        const VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
        // Mesa's software device exports no semaphores.
        const char* const extensions[] = {"VK_KHR_external_memory_fd",
                                          "VK_KHR_external_semaphore_fd"};
        const VkDeviceCreateInfo parts{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       &timelines,
                                       0,
                                       1,
                                       &queues,
                                       0,
                                       nullptr,
                                       on_cuda_device ? 2U : 1U,
                                       extensions};
        VK(vkCreateDevice(physical, &parts, nullptr, &device));
        vkGetDeviceQueue(device, 0, 0, &queue);
        const VkCommandPoolCreateInfo commands{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
        VK(vkCreateCommandPool(device, &commands, nullptr, &pool));
    }

    VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags,
                            const void* more) const {
        VkPhysicalDeviceMemoryProperties types;
        vkGetPhysicalDeviceMemoryProperties(physical, &types);
        VkMemoryAllocateInfo wanted{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, more, needs.size};
        for (uint32_t& type = wanted.memoryTypeIndex; type < types.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1) &&
                (types.memoryTypes[type].propertyFlags & flags) == flags)
                break;
        }
        VkDeviceMemory memory = nullptr;
        VK(vkAllocateMemory(device, &wanted, nullptr, &memory));
        return memory;
    }

    /// Commands that can be submitted again and again. They start and end with a full barrier.
    template <class Record>
    VkCommandBuffer record(const Record& body) const {
        const VkCommandBufferAllocateInfo wanted{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                             VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
        const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
        VkCommandBuffer commands = nullptr;
        VK(vkAllocateCommandBuffers(device, &wanted, &commands));
        VK(vkBeginCommandBuffer(commands, &begin));
        for (const bool is_first : {true, false}) {
            vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all, 0, nullptr, 0,
                                 nullptr);
            if (is_first) body(commands);
        }
        VK(vkEndCommandBuffer(commands));
        return commands;
    }

    /// Submits the commands, and waits for them.
    void run(VkCommandBuffer commands) const {
        const VkSubmitInfo batch{
            VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands};
        VK(vkQueueSubmit(queue, 1, &batch, nullptr));
        VK(vkQueueWaitIdle(queue));
    }
};

/// An RGBA8 image in memory that can be exported, and a buffer that the host sees.
struct SharedImage {
    VkImage image = nullptr;
    /// Of the memory, for cudaImportExternalMemory.
    int descriptor = -1;
    size_t bytes = 0;
    /// Packed rows, and the commands that copy them into the image and out of it.
    uchar4* rows = nullptr;
    VkCommandBuffer upload = nullptr;
    VkCommandBuffer download = nullptr;

    SharedImage(const Vulkan& vulkan, uint32_t columns, uint32_t lines, bool is_dedicated = false) {
        constexpr auto handle_type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
        const VkExternalMemoryImageCreateInfo external{
            VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr, handle_type};
        const VkImageCreateInfo wanted{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                       &external,
                                       0,
                                       VK_IMAGE_TYPE_2D,
                                       VK_FORMAT_R8G8B8A8_UNORM,
                                       {columns, lines, 1},
                                       1,
                                       1,
                                       VK_SAMPLE_COUNT_1_BIT,
                                       VK_IMAGE_TILING_OPTIMAL,
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                           VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                           VK_IMAGE_USAGE_STORAGE_BIT};
        VK(vkCreateImage(vulkan.device, &wanted, nullptr, &image));
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(vulkan.device, image, &needs);
        const VkMemoryDedicatedAllocateInfo owner{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                  nullptr, image};
        const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                                  is_dedicated ? &owner : nullptr, handle_type};
        const VkMemoryGetFdInfoKHR asked{
            VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr,
            vulkan.allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &exported), handle_type};
        bytes = needs.size;
        VK(vkBindImageMemory(vulkan.device, image, asked.memory, 0));
        VK(PFN_vkGetMemoryFdKHR(vkGetDeviceProcAddr(vulkan.device, "vkGetMemoryFdKHR"))(
            vulkan.device, &asked, &descriptor));

        const VkBufferCreateInfo staging{
            VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, sizeof(uchar4) * columns * lines,
            VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
        VkBuffer buffer = nullptr;
        VK(vkCreateBuffer(vulkan.device, &staging, nullptr, &buffer));
        vkGetBufferMemoryRequirements(vulkan.device, buffer, &needs);
        const VkDeviceMemory visible = vulkan.allocate(
            needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
            nullptr);
        VK(vkBindBufferMemory(vulkan.device, buffer, visible, 0));
        VK(vkMapMemory(vulkan.device, visible, 0, VK_WHOLE_SIZE, 0,
                       reinterpret_cast<void**>(&rows)));
        std::memset(rows, 0, staging.size);

        const VkBufferImageCopy whole{
            0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, wanted.extent};
        const VkImageMemoryBarrier layout{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          nullptr,
                                          0,
                                          VK_ACCESS_MEMORY_WRITE_BIT,
                                          VK_IMAGE_LAYOUT_UNDEFINED,
                                          VK_IMAGE_LAYOUT_GENERAL,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image,
                                          {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        upload = vulkan.record([&](VkCommandBuffer commands) {
            vkCmdCopyBufferToImage(commands, buffer, image, VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
        });
        download = vulkan.record([&](VkCommandBuffer commands) {
            vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &whole);
        });
        vulkan.run(vulkan.record([&](VkCommandBuffer commands) {
            vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                 &layout);
        }));
        vulkan.run(upload);
    }
};

/// One semaphore, as each side knows it.
struct SharedSemaphore {
    VkSemaphore vulkan = nullptr;
    cudaExternalSemaphore_t cuda = nullptr;

    explicit SharedSemaphore(const Vulkan& owner, bool is_timeline = false) {
        constexpr auto handle_type = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
        const VkSemaphoreTypeCreateInfo type{
            VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
            is_timeline ? VK_SEMAPHORE_TYPE_TIMELINE : VK_SEMAPHORE_TYPE_BINARY};
        const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                                   &type, handle_type};
        const VkSemaphoreCreateInfo wanted{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported};
        VK(vkCreateSemaphore(owner.device, &wanted, nullptr, &vulkan));
        const VkSemaphoreGetFdInfoKHR asked{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                            vulkan, handle_type};
        cudaExternalSemaphoreHandleDesc given{};
        given.type = is_timeline ? cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd
                                 : cudaExternalSemaphoreHandleTypeOpaqueFd;
        VK(PFN_vkGetSemaphoreFdKHR(vkGetDeviceProcAddr(owner.device, "vkGetSemaphoreFdKHR"))(
            owner.device, &asked, &given.handle.fd));
        cudaImportExternalSemaphore(&cuda, &given);
    }

    void wait_in_cuda(uint64_t value = 0) const {
        cudaExternalSemaphoreWaitParams parameters{};
        parameters.params.fence.value = value;
        cudaWaitExternalSemaphoresAsync(&cuda, &parameters, 1);
    }
    void signal_in_cuda(uint64_t value = 0) const {
        cudaExternalSemaphoreSignalParams parameters{};
        parameters.params.fence.value = value;
        cudaSignalExternalSemaphoresAsync(&cuda, &parameters, 1);
    }
};

/// Either semaphore may be null.
inline VkSubmitInfo batch_of(const VkCommandBuffer& commands, const SharedSemaphore* waits,
                             const SharedSemaphore* signals) {
    static const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    return {VK_STRUCTURE_TYPE_SUBMIT_INFO,
            nullptr,
            waits ? 1U : 0U,
            waits ? &waits->vulkan : nullptr,
            &stage,
            1,
            &commands,
            signals ? 1U : 0U,
            signals ? &signals->vulkan : nullptr};
}

inline cudaExternalMemoryHandleDesc handle_of(const SharedImage& image) {
    cudaExternalMemoryHandleDesc handle{};
    handle.type = cudaExternalMemoryHandleTypeOpaqueFd;
    handle.handle.fd = image.descriptor;
    handle.size = image.bytes;
    return handle;
}

inline cudaExternalMemoryMipmappedArrayDesc rgba8_array(size_t columns, size_t lines) {
    cudaExternalMemoryMipmappedArrayDesc array{};
    array.formatDesc = cudaCreateChannelDesc<uchar4>();
    array.extent = {columns, lines, 0};
    array.flags = cudaArraySurfaceLoadStore;
    array.numLevels = 1;
    return array;
}

inline cudaSurfaceObject_t surface_on(cudaMipmappedArray_t levels) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    cudaGetMipmappedArrayLevel(&resource.res.array.array, levels, 0);
    cudaSurfaceObject_t surface = 0;
    cudaCreateSurfaceObject(&surface, &resource);
    return surface;
}

/// Imports the image as it is.
inline cudaSurfaceObject_t surface_on(const SharedImage& image, size_t columns, size_t lines) {
    const cudaExternalMemoryHandleDesc handle = handle_of(image);
    const cudaExternalMemoryMipmappedArrayDesc array = rgba8_array(columns, lines);
    cudaExternalMemory_t memory = nullptr;
    cudaMipmappedArray_t levels = nullptr;
    cudaImportExternalMemory(&memory, &handle);
    cudaExternalMemoryGetMappedMipmappedArray(&levels, memory, &array);
    return surface_on(levels);
}
