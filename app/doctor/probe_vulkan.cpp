// The stage that pairs Vulkan's devices with CUDA's. Their UUIDs stay out of the report.
#include <fmt/format.h>
#include <vulkan/vulkan_core.h>

#include <array>
#include <optional>

#include "doctor/causes.h"
#include "doctor/driver.h"
#include "doctor/probe.h"

namespace texscope::doctor {
namespace {

using Uuid = std::array<std::uint8_t, VK_UUID_SIZE>;

int cuda_device_with(const Uuid& uuid, const Probe& probe) {
    for (int index = 0; index < std::ssize(probe.gpus); ++index) {
        Uuid own{};
        Driver::get().call("cuInit", 0U);
        Driver::get().call("cuDeviceGetUuid_v2", &own, index);
        if (own == uuid) return index;
    }
    return -1;
}

std::string pair_devices(const Library& loader, Probe& probe) {
    PFN_vkCreateInstance create = nullptr;
    PFN_vkEnumeratePhysicalDevices enumerate = nullptr;
    PFN_vkGetPhysicalDeviceProperties2 describe = nullptr;
    loader.require(create, "vkCreateInstance");
    loader.require(enumerate, "vkEnumeratePhysicalDevices");
    loader.require(describe, "vkGetPhysicalDeviceProperties2");
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application};
    VkInstance instance = nullptr;
    const VkResult result = create(&wanted, nullptr, &instance);
    if (result != VK_SUCCESS && result != VK_ERROR_INCOMPATIBLE_DRIVER)
        throw SystemError(fmt::format("vkCreateInstance failed with {}", static_cast<int>(result)));
    std::array<VkPhysicalDevice, 64> devices{};
    std::uint32_t count = devices.size();
    if (result != VK_SUCCESS || enumerate(instance, &count, devices.data()) < 0) count = 0;
    for (VkPhysicalDevice device : std::span(devices).first(count)) {
        VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
        VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &identity};
        describe(device, &all);
        probe.adapters.push_back({all.properties.deviceName,
                                  fmt::format("{:04x}", all.properties.vendorID),
                                  all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                                  cuda_device_with(std::to_array(identity.deviceUUID), probe)});
    }
    return count == 0 ? "there are none"
                      : fmt::format("{}", fmt::join(describe_adapters(probe), "\n"));
}

}  // namespace

void probe_vulkan(Prober& prober) {
    // Static, so that it is never unloaded: a probe ends with _exit.
    static std::optional<Library> loader;
    try {
        loader.emplace(std::vector<std::string>{"libvulkan.so.1"});
    } catch (const SystemError&) {
        prober.probe.steps.push_back(
            {Stage::vulkan, -1, Outcome::skipped, 0, "Vulkan is not installed"});
        return prober.report();
    }
    prober.step(Stage::vulkan, [&] { return pair_devices(*loader, prober.probe); });
}

}  // namespace texscope::doctor
