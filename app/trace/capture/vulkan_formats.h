// Vulkan's plain formats, by their numbers.
#pragma once

#include <optional>
#include <string>

#include "core/image/texel.h"

namespace texscope::trace {

struct VulkanFormat {
    std::string name;  // such as "VK_FORMAT_R8G8B8A8_UNORM"
    /// Normalized formats count as integers, as they do in a CUDA array.
    TexelLayout texel;
};

/// Nothing for packed, compressed, depth and other formats.
std::optional<VulkanFormat> vulkan_format(u32 number);

}  // namespace texscope::trace
