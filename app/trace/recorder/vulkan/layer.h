// The recorder is also a Vulkan layer, so that it sees both sides of what is shared. The layer
// changes no call.
#pragma once

#include <vulkan/vulkan_core.h>

#include <map>
#include <string>
#include <string_view>

#include "trace/recorder/vulkan/shared_objects.h"

namespace texscope::recorder::vulkan {

struct LayerDevice {
    std::string name;
    std::array<u8, VK_UUID_SIZE> uuid{};
    PFN_vkGetDeviceProcAddr find_next = nullptr;
    /// The next layer's function for each that is hooked, under its core name.
    std::map<std::string_view, PFN_vkVoidFunction> next;

    // Only those that can be exported. Under the lock of SharedObjects.
    std::map<VkImage, SharedImage> images;
    std::map<VkDeviceMemory, std::shared_ptr<SharedObject>> memory;
    std::map<VkSemaphore, std::shared_ptr<SharedObject>> semaphores;
};

/// For a VkDevice or a VkQueue.
LayerDevice& device_of(const void* handle);

/// By name, without any KHR that a core function once had. Defined in device_hooks.cpp.
const std::map<std::string_view, PFN_vkVoidFunction>& device_hooks();

template <class Struct>
const Struct* find_in_chain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link != nullptr && link->sType != type) link = link->pNext;
    return reinterpret_cast<const Struct*>(link);
}

}  // namespace texscope::recorder::vulkan
