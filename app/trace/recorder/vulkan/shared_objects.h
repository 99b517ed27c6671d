// What Vulkan has made for sharing, as the layer has seen it. A program that shares with another
// process has none of it. Thread-safe; no other lock is taken under this one.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/portable.h"

namespace texscope::recorder::vulkan {

struct SharedImage {
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkExtent3D size{};
    u32 layers = 1;
    u32 levels = 1;
    bool is_linear = false;
};

/// Memory or a semaphore.
struct SharedObject {
    std::string device_name;
    std::array<u8, VK_UUID_SIZE> device_uuid{};
    /// Its resource in the log, once CUDA has imported it.
    u32 imported_as = 0;

    u64 bytes = 0;
    bool is_dedicated = false;
    /// By their offsets in the memory.
    std::map<u64, SharedImage> images;

    bool is_timeline = false;
    /// The highest values so far: that either side has submitted a signal for, and that CUDA waits
    /// for.
    u64 signalled = 0;
    u64 awaited = 0;
};

struct SharedObjects {
    /// Never destroyed: calls come from the program's exit handlers too.
    static SharedObjects& get() {
        static auto& objects = *new SharedObjects;
        return objects;
    }

    std::mutex mutex;
    /// Until CUDA takes the descriptor over.
    std::map<int, std::shared_ptr<SharedObject>> by_descriptor;
    /// All that CUDA has imported, by resource; null if it was not made here.
    std::map<u32, std::shared_ptr<SharedObject>> imported;
    /// Whether CUDA has told the host that work has ended, in a query that is not recorded.
    bool has_polled = false;
};

/// Whether CUDA's work may stand behind a wait that only a later Vulkan call ends.
inline bool is_awaited() {
    const std::lock_guard lock(SharedObjects::get().mutex);
    return std::ranges::any_of(SharedObjects::get().imported, [](const auto& entry) {
        return entry.second && entry.second->awaited > entry.second->signalled;
    });
}

}  // namespace texscope::recorder::vulkan
