// The things that a traced program made: arrays, memory, objects and GL registrations.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/sampler/sampler.h"
#include "core/text.h"

namespace texscope::trace {

/// Positions in Capture::calls and Capture::resources. Users see them counted from 1.
using CallIndex = u32;
using ResourceIndex = u32;

enum class ResourceKind { array, memory, texture, surface, registration };

/// As CUDA has it: 0 for an axis that is missing. Layers and faces count as depth.
struct Extent {
    u64 width = 0;
    u64 height = 0;
    u64 depth = 0;
    bool operator==(const Extent&) const = default;

    u64 texels() const { return width * std::max<u64>(height, 1) * std::max<u64>(depth, 1); }
};

struct ArrayInfo {
    /// Nothing for compressed and packed formats, which are not read. Integers that the array does
    /// not itself declare as normalized are uint or sint.
    std::optional<TexelLayout> texel;
    std::string format;  // the driver's name for it
    Extent size;
    int levels = 1;
    bool layered = false;
    bool cubemap = false;
    bool surface = false;
    bool gather = false;

    Extent size_at(int level) const {
        const auto shrunk = [level](u64 side) {
            return side == 0 ? 0 : std::max<u64>(side >> std::clamp(level, 0, 63), 1);
        };
        return {shrunk(size.width), shrunk(size.height),
                layered || cubemap ? size.depth : shrunk(size.depth)};
    }
};

struct MemoryInfo {
    u64 bytes = 0;
    u64 pitch = 0;  // 0 unless it was allocated with one
    u64 row_bytes = 0;
};

/// How a texture object reads plain memory. The height is 0 for linear memory.
struct MemoryView {
    TexelLayout texel;
    Extent size;
    u64 pitch = 0;
    u64 offset = 0;
};

/// cudaTextureDesc, as the program asked for it.
struct SamplerInfo {
    Sampler basic;
    Address address_z = Address::clamp;
    bool srgb = false;
    Filter mipmap_filter = Filter::point;
    double level_bias = 0;
    double least_level = 0;
    double most_level = 0;
    u64 anisotropy = 0;
    bool exact_trilinear = false;
    bool seamless_cubemap = false;
};

/// A texture or a surface object.
struct ObjectInfo {
    std::optional<ResourceIndex> target;  // an array or memory
    int level = 0;
    std::optional<MemoryView> view;
    SamplerInfo sampler;        // textures only
    std::string resource_view;  // cudaResourceViewDesc in words, if there was one
};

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

/// The texels of one level of an array, or all bytes of some memory.
struct TexelSnapshot {
    CallIndex call;
    /// Otherwise it was taken before the call: the texels were new, or had changed unobserved.
    bool after = false;
    int level = 0;
    std::string hash;  // 32 hexadecimal digits
    u64 non_finite = 0;
    u64 first_non_finite = 0;  // in texels from the start
};

/// Only the member of its kind means anything.
struct Resource {
    ResourceKind kind = ResourceKind::array;
    u32 ordinal = 0;  // among those of its kind, from 1
    u64 handle = 0;   // or the address
    CallIndex created = 0;
    std::optional<CallIndex> ended;
    /// The registration that an array or memory was mapped from.
    std::optional<ResourceIndex> parent;

    ArrayInfo array;
    MemoryInfo memory;
    ObjectInfo object;
    RegistrationInfo registration;

    /// In order: the calls that made, named, changed or ended it.
    std::vector<CallIndex> life;
    /// In order. Two in a row of one level hold different texels.
    std::vector<TexelSnapshot> snapshots;
    /// The texture and surface objects that were made on it.
    std::vector<ResourceIndex> objects;

    bool has_texels() const { return kind == ResourceKind::array || kind == ResourceKind::memory; }
    bool is_object() const {
        return kind == ResourceKind::texture || kind == ResourceKind::surface;
    }
    bool is_alive_at(CallIndex call) const { return created <= call && (!ended || call < *ended); }
};

}  // namespace texscope::trace

template <>
struct texscope::Names<texscope::trace::ResourceKind> {
    static constexpr std::string_view what = "kind of resource";
    static constexpr std::array<std::string_view, 5> names{"array", "memory", "texture", "surface",
                                                           "registration"};
};
