// The layer's place in the loader's chains of instances and devices.
#include "trace/recorder/vulkan/layer.h"

#include <vulkan/vk_layer.h>

#include <span>
#include <utility>

namespace texscope::recorder::vulkan {
namespace {

struct LayerInstance {
    VkInstance handle = VK_NULL_HANDLE;
    PFN_vkGetInstanceProcAddr find_next = nullptr;
    /// Null if the program has no way to ask for a device's UUID.
    PFN_vkGetPhysicalDeviceProperties2 describe = nullptr;
};

struct Chains {
    std::mutex mutex;
    std::map<const void*, LayerInstance> instances;
    /// A later device with the same key takes an entry over, so none needs to be removed.
    std::map<const void*, LayerDevice> devices;

    static Chains& get() {
        static auto& chains = *new Chains;
        return chains;
    }
};

/// The loader's table, which an instance shares with its physical devices, and a device with its
/// queues.
const void* dispatch_key(const void* handle) { return *static_cast<const void* const*>(handle); }

LayerInstance instance_of(const void* handle) {
    const std::lock_guard lock(Chains::get().mutex);
    return Chains::get().instances[dispatch_key(handle)];
}

/// Takes this layer's link out of the chain, as each layer must.
template <class CreateInfo>
auto take_link(const void* chain, VkStructureType type) {
    const auto* info = find_in_chain<CreateInfo>(chain, type);
    while (info->function != VK_LAYER_LINK_INFO)
        info = find_in_chain<CreateInfo>(info->pNext, type);
    auto*& link = const_cast<CreateInfo*>(info)->u.pLayerInfo;
    return *std::exchange(link, link->pNext);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
    const auto find = take_link<VkLayerInstanceCreateInfo>(
                          info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                          .pfnNextGetInstanceProcAddr;
    const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
        find(nullptr, "vkCreateInstance"))(info, allocator, instance);
    if (result != VK_SUCCESS) return result;
    PFN_vkVoidFunction describe = nullptr;
    if (info->pApplicationInfo != nullptr &&
        info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1)
        describe = find(*instance, "vkGetPhysicalDeviceProperties2");
    for (const std::string_view extension :
         std::span(info->ppEnabledExtensionNames, info->enabledExtensionCount)) {
        if (extension == VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME)
            describe = find(*instance, "vkGetPhysicalDeviceProperties2KHR");
    }
    const std::lock_guard lock(Chains::get().mutex);
    Chains::get().instances[dispatch_key(*instance)] = {
        *instance, find, reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(describe)};
    return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
    const VkLayerDeviceLink link = take_link<VkLayerDeviceCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const LayerInstance instance = instance_of(physical);
    const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(
        instance.handle, "vkCreateDevice"))(physical, info, allocator, device);
    if (result != VK_SUCCESS) return result;
    VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           &identity};
    if (instance.describe != nullptr) instance.describe(physical, &properties);
    LayerDevice own{properties.properties.deviceName, std::to_array(identity.deviceUUID),
                    link.pfnNextGetDeviceProcAddr};
    for (const auto& [name, hook] : device_hooks()) {
        for (const char* suffix : {"KHR", ""}) {
            if (const auto next = own.find_next(*device, (std::string(name) + suffix).c_str()))
                own.next[name] = next;
        }
    }
    const std::lock_guard lock(Chains::get().mutex);
    Chains::get().devices[dispatch_key(*device)] = std::move(own);
    return result;
}

PFN_vkVoidFunction find_device_function(VkDevice device, const char* name) {
    std::string_view core = name;
    if (core == "vkGetDeviceProcAddr")
        return reinterpret_cast<PFN_vkVoidFunction>(find_device_function);
    if (core.ends_with("KHR")) core.remove_suffix(3);
    const PFN_vkVoidFunction next = device_of(device).find_next(device, name);
    const auto hook = device_hooks().find(core);
    return next != nullptr && hook != device_hooks().end() ? hook->second : next;
}

PFN_vkVoidFunction find_instance_function(VkInstance instance, const char* name) {
    const std::string_view wanted = name;
    if (wanted == "vkGetInstanceProcAddr")
        return reinterpret_cast<PFN_vkVoidFunction>(find_instance_function);
    if (wanted == "vkGetDeviceProcAddr")
        return reinterpret_cast<PFN_vkVoidFunction>(find_device_function);
    if (wanted == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
    if (wanted == "vkCreateDevice") return reinterpret_cast<PFN_vkVoidFunction>(create_device);
    return instance != VK_NULL_HANDLE ? instance_of(instance).find_next(instance, name) : nullptr;
}

}  // namespace

LayerDevice& device_of(const void* handle) {
    const std::lock_guard lock(Chains::get().mutex);
    return Chains::get().devices[dispatch_key(handle)];
}

}  // namespace texscope::recorder::vulkan

/// The layer's manifest names this.
extern "C" [[gnu::visibility("default")]] VkResult texscope_negotiate_layer(
    VkNegotiateLayerInterface* interface) {
    using namespace texscope::recorder::vulkan;
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = find_instance_function;
    interface->pfnGetDeviceProcAddr = find_device_function;
    interface->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
