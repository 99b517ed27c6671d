#include "trace/capture/vulkan_formats.h"

#include <fmt/format.h>

#include "core/text.h"

namespace texscope::trace {

std::optional<VulkanFormat> vulkan_format(u32 number) {
    // Each width has its formats in a row, ordered by channels and then by kind.
    struct Row {
        u32 first;
        u8 channel_bytes;
        std::string_view channels;
        std::string_view kinds;
    };
    constexpr Row rows[] = {
        {9, 1, "R RG RGB BGR RGBA BGRA", "UNORM SNORM USCALED SSCALED UINT SINT SRGB"},
        {70, 2, "R RG RGB RGBA", "UNORM SNORM USCALED SSCALED UINT SINT SFLOAT"},
        {98, 4, "R RG RGB RGBA", "UINT SINT SFLOAT"}};
    for (const Row& row : rows) {
        const std::vector<std::string_view> orders = split(row.channels, ' ');
        const std::vector<std::string_view> kinds = split(row.kinds, ' ');
        if (number < row.first || number - row.first >= orders.size() * kinds.size()) continue;
        const std::string_view order = orders[(number - row.first) / kinds.size()];
        const std::string_view kind = kinds[(number - row.first) % kinds.size()];
        const Numeric integer =
            kind.starts_with('U') || kind == "SRGB" ? Numeric::uint : Numeric::sint;
        VulkanFormat format{"VK_FORMAT_",
                            {kind == "SFLOAT" ? Numeric::floating : integer,
                             static_cast<u8>(order.size()), row.channel_bytes}};
        for (const char channel : order)
            format.name += fmt::format("{}{}", channel, 8 * row.channel_bytes);
        format.name.append("_").append(kind);
        return format;
    }
    return std::nullopt;
}

}  // namespace texscope::trace
