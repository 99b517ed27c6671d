// A traced program's resources: the model's Resource, plus its recorded history.
#pragma once

#include <vector>

#include "model/resource.h"

namespace texscope::trace {

/// A position in Capture::calls. Users see calls and resources counted from 1.
using CallIndex = u32;

struct GlObject {
    u32 name = 0;
    u32 target = 0;  // 0 for a buffer
    /// Nothing if GL could not be asked; the format and the size are then 0.
    std::optional<bool> exists;
    u32 format = 0;
    Extent size;  // a buffer's bytes are its width

    bool is_buffer() const { return target == 0; }
};

/// From a map to its unmap.
struct MappedSpan {
    CallIndex map;
    std::optional<CallIndex> unmap;
    bool read_only = false;
};

struct RegistrationInfo {
    GlObject gl;
    bool read_only = false;
    bool write_discard = false;
    bool surface = false;
    bool gather = false;
    std::vector<MappedSpan> spans;
};

/// The Vulkan side of imported memory or an imported semaphore.
struct Exporter {
    std::string device_name;
    /// The CUDA device that has the same UUID.
    std::optional<int> cuda_device;
    int importing_device = 0;
    u64 bytes = 0;
    bool is_dedicated = false;
};

struct ImportInfo {
    u64 bytes = 0;
    bool is_dedicated = false;
    /// Nothing if Vulkan was not seen to make it, as when it comes from another process.
    std::optional<Exporter> exporter;
};

struct VulkanImage {
    u32 format = 0;  // a VkFormat
    Extent size;
    u32 layers = 1;
    u32 levels = 1;
    bool is_linear = false;
};

/// A request for an array or a pointer in imported memory, whether it succeeded or not.
struct ImportMapping {
    ResourceIndex source = 0;
    u64 offset = 0;
    Resource asked;
    /// The image that Vulkan has bound at that offset.
    std::optional<VulkanImage> image;
};

/// The texels of one level of an array, or all bytes of some memory.
struct TexelSnapshot {
    CallIndex call;
    /// Whether it was taken after the call. One is taken before if the texels were new or had
    /// changed unobserved.
    bool after = false;
    int level = 0;
    std::string hash;  // 32 hexadecimal digits
    u64 non_finite = 0;
    u64 first_non_finite = 0;  // in texels from the start
};

struct RecordedResource : Resource {
    u64 handle = 0;  // or the address
    CallIndex created = 0;
    std::optional<CallIndex> ended;
    /// The registration that an array or memory was mapped from.
    std::optional<ResourceIndex> parent;

    /// The imported memory that an array or memory lies in.
    std::optional<ResourceIndex> imported_from;

    RegistrationInfo registration;
    ImportInfo imported;

    /// The calls that created, referred to, changed or destroyed the resource, in order.
    std::vector<CallIndex> life;
    /// In call order. Consecutive snapshots of one level always differ.
    std::vector<TexelSnapshot> snapshots;
    /// The texture and surface objects that were made on it.
    std::vector<ResourceIndex> objects;

    bool is_alive_at(CallIndex call) const { return created <= call && (!ended || call < *ended); }
};

}  // namespace texscope::trace
