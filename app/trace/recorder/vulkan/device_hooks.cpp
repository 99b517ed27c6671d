// What the layer watches: the making of what can be exported, submits, and waits on the host.
#include <span>
#include <utility>

#include "trace/recorder/call.h"
#include "trace/recorder/vulkan/layer.h"

namespace texscope::recorder::vulkan {
namespace {

#define TEXSCOPE_NEXT(name, owner, ...) \
    reinterpret_cast<PFN_##name>(next_function(owner, #name))(owner __VA_OPT__(, ) __VA_ARGS__)

PFN_vkVoidFunction next_function(const void* owner, std::string_view name) {
    if (name.ends_with("KHR")) name.remove_suffix(3);
    return device_of(owner).next.at(name);
}

/// A device's records, with their lock.
struct Locked {
    explicit Locked(const void* owner) : device(device_of(owner)) {}

    std::shared_ptr<SharedObject> new_object() const {
        return std::make_shared<SharedObject>(SharedObject{device.name, device.uuid});
    }

    LayerDevice& device;
    std::lock_guard<std::mutex> lock{SharedObjects::get().mutex};
};

VkResult create_image(VkDevice device, const VkImageCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkImage* image) {
    const VkResult result = TEXSCOPE_NEXT(vkCreateImage, device, info, allocator, image);
    if (result != VK_SUCCESS) return result;
    const Locked own(device);
    own.device.images.erase(*image);
    if (find_in_chain<void>(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO) !=
        nullptr)
        own.device.images[*image] = {info->format, info->extent, info->arrayLayers, info->mipLevels,
                                     info->tiling == VK_IMAGE_TILING_LINEAR};
    return result;
}

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
    const VkResult result = TEXSCOPE_NEXT(vkAllocateMemory, device, info, allocator, memory);
    if (result != VK_SUCCESS) return result;
    const Locked own(device);
    own.device.memory.erase(*memory);
    if (find_in_chain<void>(info->pNext, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO) == nullptr)
        return result;
    const auto* const owner = find_in_chain<VkMemoryDedicatedAllocateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    SharedObject& shared = *(own.device.memory[*memory] = own.new_object());
    shared.bytes = info->allocationSize;
    shared.is_dedicated =
        owner != nullptr && (owner->image != VK_NULL_HANDLE || owner->buffer != VK_NULL_HANDLE);
    return result;
}

void note_binding(VkDevice device, VkImage image, VkDeviceMemory memory, u64 offset) {
    const Locked own(device);
    if (own.device.images.contains(image) && own.device.memory.contains(memory))
        own.device.memory[memory]->images[offset] = own.device.images[image];
}

VkResult bind_image(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
    note_binding(device, image, memory, offset);
    return TEXSCOPE_NEXT(vkBindImageMemory, device, image, memory, offset);
}

VkResult bind_images(VkDevice device, u32 count, const VkBindImageMemoryInfo* bindings) {
    for (const VkBindImageMemoryInfo& one : std::span(bindings, count))
        note_binding(device, one.image, one.memory, one.memoryOffset);
    return TEXSCOPE_NEXT(vkBindImageMemory2, device, count, bindings);
}

VkResult create_semaphore(VkDevice device, const VkSemaphoreCreateInfo* info,
                          const VkAllocationCallbacks* allocator, VkSemaphore* semaphore) {
    const VkResult result = TEXSCOPE_NEXT(vkCreateSemaphore, device, info, allocator, semaphore);
    if (result != VK_SUCCESS) return result;
    const Locked own(device);
    own.device.semaphores.erase(*semaphore);
    if (find_in_chain<void>(info->pNext, VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO) == nullptr)
        return result;
    const auto* const type = find_in_chain<VkSemaphoreTypeCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    SharedObject& shared = *(own.device.semaphores[*semaphore] = own.new_object());
    shared.is_timeline = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    shared.signalled = shared.is_timeline ? type->initialValue : 0;
    return result;
}

template <class Handle>
void note_export(const std::map<Handle, std::shared_ptr<SharedObject>>& objects, Handle handle,
                 int descriptor) {
    const auto found = objects.find(handle);
    SharedObjects::get().by_descriptor[descriptor] =
        found != objects.end() ? found->second : nullptr;
}

VkResult export_memory(VkDevice device, const VkMemoryGetFdInfoKHR* info, int* descriptor) {
    const VkResult result = TEXSCOPE_NEXT(vkGetMemoryFdKHR, device, info, descriptor);
    if (const Locked own(device); result == VK_SUCCESS)
        note_export(own.device.memory, info->memory, *descriptor);
    return result;
}

VkResult export_semaphore(VkDevice device, const VkSemaphoreGetFdInfoKHR* info, int* descriptor) {
    const VkResult result = TEXSCOPE_NEXT(vkGetSemaphoreFdKHR, device, info, descriptor);
    if (const Locked own(device); result == VK_SUCCESS)
        note_export(own.device.semaphores, info->semaphore, *descriptor);
    return result;
}

/// One call's waits and signals. It is recorded once CUDA has imported anything.
class Ordering {
  public:
    explicit Ordering(const void* owner) : owner_(owner) {}

    void wait(VkSemaphore semaphore) { note(semaphore, 0, waits_); }
    void signal(VkSemaphore semaphore, u64 value) { note(semaphore, value, signals_); }

    void record(const char* function) const {
        std::unique_lock lock(SharedObjects::get().mutex);
        if (SharedObjects::get().imported.empty()) return;
        JsonObject effects =
            JsonObject().add_unless_empty("waits", waits_).add_unless_empty("signals", signals_);
        if (std::exchange(SharedObjects::get().has_polled, false)) effects.add("polled", true);
        lock.unlock();
        record_vulkan_call(function, effects);
    }

  private:
    void note(VkSemaphore semaphore, u64 value, std::vector<Id>& list) {
        const Locked own(owner_);
        const auto found = own.device.semaphores.find(semaphore);
        if (found == own.device.semaphores.end()) return;
        SharedObject& shared = *found->second;
        shared.signalled = std::max(shared.signalled, value);
        if (shared.imported_as != 0) list.push_back(shared.imported_as);
    }

    const void* owner_;
    std::vector<Id> waits_;
    std::vector<Id> signals_;
};

/// Whether work was submitted since the last wait on the host. Other waits are not recorded.
std::atomic<bool> has_new_work = false;

VkResult submit(VkQueue queue, u32 count, const VkSubmitInfo* batches, VkFence fence) {
    Ordering ordering(queue);
    for (const VkSubmitInfo& batch : std::span(batches, count)) {
        const auto* const values = find_in_chain<VkTimelineSemaphoreSubmitInfo>(
            batch.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
        for (VkSemaphore one : std::span(batch.pWaitSemaphores, batch.waitSemaphoreCount))
            ordering.wait(one);
        for (u32 i = 0; i < batch.signalSemaphoreCount; ++i)
            ordering.signal(batch.pSignalSemaphores[i],
                            values != nullptr && i < values->signalSemaphoreValueCount
                                ? values->pSignalSemaphoreValues[i]
                                : 0);
    }
    has_new_work = true;
    ordering.record("vkQueueSubmit");
    return TEXSCOPE_NEXT(vkQueueSubmit, queue, count, batches, fence);
}

VkResult submit_2(VkQueue queue, u32 count, const VkSubmitInfo2* batches, VkFence fence) {
    Ordering ordering(queue);
    for (const VkSubmitInfo2& batch : std::span(batches, count)) {
        for (const auto& one : std::span(batch.pWaitSemaphoreInfos, batch.waitSemaphoreInfoCount))
            ordering.wait(one.semaphore);
        for (const auto& one :
             std::span(batch.pSignalSemaphoreInfos, batch.signalSemaphoreInfoCount))
            ordering.signal(one.semaphore, one.value);
    }
    has_new_work = true;
    ordering.record("vkQueueSubmit2");
    return TEXSCOPE_NEXT(vkQueueSubmit2, queue, count, batches, fence);
}

VkResult signal_on_host(VkDevice device, const VkSemaphoreSignalInfo* info) {
    Ordering ordering(device);
    ordering.signal(info->semaphore, info->value);
    ordering.record("vkSignalSemaphore");
    return TEXSCOPE_NEXT(vkSignalSemaphore, device, info);
}

VkResult wait_on_host(VkDevice device, const VkSemaphoreWaitInfo* info, std::uint64_t limit) {
    const VkResult result = TEXSCOPE_NEXT(vkWaitSemaphores, device, info, limit);
    Ordering ordering(device);
    for (VkSemaphore one : std::span(info->pSemaphores, info->semaphoreCount)) ordering.wait(one);
    if (result == VK_SUCCESS) ordering.record("vkWaitSemaphores");
    return result;
}

VkResult after_wait(const void* owner, const char* function, VkResult result) {
    if (result == VK_SUCCESS && has_new_work.exchange(false)) Ordering(owner).record(function);
    return result;
}

#define TEXSCOPE_WAIT(name, owner, ...) \
    after_wait(owner, #name, TEXSCOPE_NEXT(name, owner, __VA_ARGS__))

VkResult wait_for_queue(VkQueue queue) { return TEXSCOPE_WAIT(vkQueueWaitIdle, queue, ); }
VkResult wait_for_device(VkDevice device) { return TEXSCOPE_WAIT(vkDeviceWaitIdle, device, ); }
VkResult ask_fence(VkDevice device, VkFence fence) {
    return TEXSCOPE_WAIT(vkGetFenceStatus, device, fence);
}
VkResult ask_semaphore(VkDevice device, VkSemaphore semaphore, std::uint64_t* value) {
    return TEXSCOPE_WAIT(vkGetSemaphoreCounterValue, device, semaphore, value);
}
VkResult wait_for_fences(VkDevice device, u32 count, const VkFence* fences, VkBool32 all,
                         std::uint64_t limit) {
    return TEXSCOPE_WAIT(vkWaitForFences, device, count, fences, all, limit);
}

/// Naming the type checks the hook against it.
template <class Function>
PFN_vkVoidFunction hook(Function function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

}  // namespace

const std::map<std::string_view, PFN_vkVoidFunction>& device_hooks() {
    static const auto& hooks = *new std::map<std::string_view, PFN_vkVoidFunction>{
        {"vkCreateImage", hook<PFN_vkCreateImage>(create_image)},
        {"vkAllocateMemory", hook<PFN_vkAllocateMemory>(allocate_memory)},
        {"vkBindImageMemory", hook<PFN_vkBindImageMemory>(bind_image)},
        {"vkBindImageMemory2", hook<PFN_vkBindImageMemory2>(bind_images)},
        {"vkCreateSemaphore", hook<PFN_vkCreateSemaphore>(create_semaphore)},
        {"vkGetMemoryFd", hook<PFN_vkGetMemoryFdKHR>(export_memory)},
        {"vkGetSemaphoreFd", hook<PFN_vkGetSemaphoreFdKHR>(export_semaphore)},
        {"vkQueueSubmit", hook<PFN_vkQueueSubmit>(submit)},
        {"vkQueueSubmit2", hook<PFN_vkQueueSubmit2>(submit_2)},
        {"vkSignalSemaphore", hook<PFN_vkSignalSemaphore>(signal_on_host)},
        {"vkWaitSemaphores", hook<PFN_vkWaitSemaphores>(wait_on_host)},
        {"vkQueueWaitIdle", hook<PFN_vkQueueWaitIdle>(wait_for_queue)},
        {"vkDeviceWaitIdle", hook<PFN_vkDeviceWaitIdle>(wait_for_device)},
        {"vkGetFenceStatus", hook<PFN_vkGetFenceStatus>(ask_fence)},
        {"vkGetSemaphoreCounterValue", hook<PFN_vkGetSemaphoreCounterValue>(ask_semaphore)},
        {"vkWaitForFences", hook<PFN_vkWaitForFences>(wait_for_fences)}};
    return hooks;
}

}  // namespace texscope::recorder::vulkan
