// Rules that compare what CUDA is told of imported memory with what Vulkan made.
#include <fmt/format.h>

#include "trace/capture/describe.h"
#include "trace/capture/vulkan_formats.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

std::string consequence(const Call& call, std::string_view if_accepted) {
    return call.result != 0
               ? fmt::format("{} fails with {} ({})", call.name, call.result, call.details().error)
               : std::string(if_accepted);
}

Finding mismatch(const Call& call, const std::string& what, std::string_view if_accepted,
                 std::string hint) {
    return {Rule::import_mismatch, fmt::format("{}, so {}", what, consequence(call, if_accepted)),
            std::move(hint)};
}

std::optional<Finding> judge_import(const Call& call, const RecordedResource& made) {
    if (!made.imported.exporter) return std::nullopt;
    const Exporter& vulkan = *made.imported.exporter;
    // The UUID of a part of a MIG GPU is not the GPU's, so only a failure is evidence.
    if (vulkan.cuda_device != vulkan.importing_device && call.result != 0) {
        return Finding(
            Rule::interop_wrong_gpu,
            fmt::format("Vulkan runs on {}, not on CUDA device {}, so {}", vulkan.device_name,
                        vulkan.importing_device, consequence(call, {})),
            vulkan.cuda_device
                ? fmt::format("call cudaSetDevice({}), the device with the same UUID",
                              *vulkan.cuda_device)
                : "choose the VkPhysicalDevice whose deviceUUID is the uuid in cudaDeviceProp; "
                  "texscope doctor lists the pairs");
    }
    if (made.kind == ResourceKind::semaphore) return std::nullopt;
    if (made.imported.bytes > vulkan.bytes ||
        (made.imported.bytes != vulkan.bytes && call.result != 0)) {
        return mismatch(
            call,
            fmt::format("the import has a size of {}, but Vulkan allocated {}",
                        count_of(made.imported.bytes, "byte"), with_commas(vulkan.bytes)),
            "CUDA can reach past the allocation",
            "give the allocationSize that vkAllocateMemory got");
    }
    if (made.imported.is_dedicated == vulkan.is_dedicated) return std::nullopt;
    return mismatch(
        call,
        vulkan.is_dedicated
            ? "Vulkan's allocation is a dedicated one, but the import does not say so"
            : "the import says that the allocation is a dedicated one, but Vulkan's is not",
        "CUDA may lay it out differently",
        "set cudaExternalMemoryDedicated if, and only if, vkAllocateMemory got a "
        "VkMemoryDedicatedAllocateInfo");
}

std::optional<Finding> judge_format(const Call& call, const ArrayInfo& array,
                                    const VulkanImage& image) {
    const std::optional<VulkanFormat> format = vulkan_format(image.format);
    if (!format || !array.texel) return std::nullopt;
    const TexelLayout ours = *array.texel;
    const TexelLayout theirs = format->texel;
    const bool is_same_size = ours.bytes() == theirs.bytes();
    const bool is_alike =
        ours.channels == theirs.channels &&
        (ours.numeric == Numeric::floating) == (theirs.numeric == Numeric::floating);
    // Unsigned words that cover whole texels are a way to move them.
    if (is_same_size &&
        (is_alike || (ours.numeric == Numeric::uint && ours.channel_bytes >= theirs.channel_bytes)))
        return std::nullopt;
    Finding finding = mismatch(
        call,
        fmt::format("the array is {}, but Vulkan's image is {}", texel_name(ours), format->name),
        is_same_size ? "each side reads the other's bits as other numbers"
                     : "the two find their texels in different places",
        theirs.channels == 3 ? "a CUDA array has 1, 2 or 4 channels: give the image four"
                             : fmt::format("describe it to CUDA as {}", texel_name(theirs)));
    if (is_same_size && call.result == 0) finding.severity = Severity::warning;
    return finding;
}

std::optional<Finding> judge_array(const Call& call, const ArrayInfo& array,
                                   const VulkanImage& image) {
    if (image.is_linear) {
        return Finding(
            Rule::mapped_as_wrong_kind,
            fmt::format(
                "{} asks for an array, but Vulkan's image has VK_IMAGE_TILING_LINEAR, so {}",
                call.name, consequence(call, "its texels are scrambled")),
            "make the image with VK_IMAGE_TILING_OPTIMAL, or map it as a buffer with the rowPitch "
            "of vkGetImageSubresourceLayout");
    }
    if (std::optional<Finding> finding = judge_format(call, array, image)) return finding;
    const u64 depth = std::max<u64>(image.size.depth, image.layers);
    if (array.size.width != image.size.width ||
        std::max<u64>(array.size.height, 1) != image.size.height ||
        std::max<u64>(array.size.depth, 1) != depth) {
        return mismatch(
            call,
            fmt::format(
                "the array is {}, but Vulkan's image is {}", to_string(array.size),
                to_string(Extent{image.size.width, image.size.height, depth > 1 ? depth : 0})),
            "the two may find their texels in different places",
            "give the image's own extent, in texels, with a depth of 0 for a 2D image");
    }
    // Each layer is followed by its levels.
    const auto levels = static_cast<u32>(array.levels);
    if (levels == image.levels || (levels < image.levels && image.layers == 1 && call.result == 0))
        return std::nullopt;
    return mismatch(call,
                    fmt::format("the array has {}, but Vulkan's image has {}",
                                count_of(levels, "level"), image.levels),
                    "the two find their texels in different places",
                    "give the image's mipLevels as numLevels");
}

std::optional<Finding> judge_mapping(const Checker& checker, const Call& call,
                                     const ImportMapping& mapping) {
    const ImportInfo& source = checker.capture.resources[mapping.source].imported;
    const bool is_array = mapping.asked.kind == ResourceKind::array;
    if (is_array && mapping.image) {
        if (std::optional<Finding> finding = judge_array(call, mapping.asked.array, *mapping.image))
            return finding;
    }
    if (!is_array && mapping.image && !mapping.image->is_linear) {
        return Finding(
            Rule::mapped_as_wrong_kind,
            fmt::format(
                "{} asks for a pointer, but Vulkan's image has VK_IMAGE_TILING_OPTIMAL, so {}",
                call.name, consequence(call, "its texels are not in rows")),
            "call cudaExternalMemoryGetMappedMipmappedArray, and make a texture or surface object "
            "on its level");
    }
    if (call.result == 0) return std::nullopt;
    const std::string name = resource_name(checker.capture, mapping.source);
    if (source.exporter && source.bytes < source.exporter->bytes) {
        return mismatch(
            call,
            fmt::format("{} was given a size of {}, but Vulkan allocated {}", name,
                        count_of(source.bytes, "byte"), with_commas(source.exporter->bytes)),
            {},
            "import it with the allocationSize that vkAllocateMemory got: an image takes more than "
            "its texels");
    }
    if (is_array || (mapping.offset <= source.bytes &&
                     mapping.asked.memory.bytes <= source.bytes - mapping.offset))
        return std::nullopt;
    return mismatch(call,
                    fmt::format("{} at offset {} do not fit into {} ({})",
                                count_of(mapping.asked.memory.bytes, "byte"),
                                with_commas(mapping.offset), name, count_of(source.bytes, "byte")),
                    {}, "give the offset and the size of the Vulkan buffer");
}

}  // namespace

std::optional<Finding> import_finding(const Checker& checker, CallIndex index) {
    const Call& call = checker.capture.calls[index];
    if (call.operation != Operation::other_interop) return std::nullopt;
    if (call.details().mapping) return judge_mapping(checker, call, *call.details().mapping);
    if (call.details().refused) return judge_import(call, *call.details().refused);
    for (const ResourceIndex resource : call.resources) {
        if (checker.capture.resources[resource].created == index)
            return judge_import(call, checker.capture.resources[resource]);
    }
    return std::nullopt;
}

void check_imports(Checker& checker) {
    for (CallIndex index = 0; index < checker.capture.calls.size(); ++index) {
        const std::optional<Finding> finding = import_finding(checker, index);
        if (!finding) continue;
        const std::vector<ResourceIndex>& involved = checker.capture.calls[index].resources;
        checker.raise(finding->rule, index,
                      involved.empty() ? std::nullopt : std::optional(involved[0]),
                      [&] { return *finding; });
    }
}

}  // namespace texscope::trace
