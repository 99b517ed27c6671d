// Storage, and the objects through which a kernel sees it. A workspace and a capture share these.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "core/image/image.h"
#include "core/sampler/sampler.h"
#include "core/text.h"

namespace texscope {

/// A position among the resources of a Setup or of a capture.
using ResourceIndex = u32;

enum class ResourceKind {
    array,
    memory,
    texture,
    surface,
    registration,
    imported_memory,
    semaphore
};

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
    u64 pitch = 0;  // 0 unless it has rows
    u64 row_bytes = 0;
    std::optional<TexelLayout> texel;
};

/// How a texture object reads plain memory. The height is 0 for linear memory.
struct MemoryView {
    TexelLayout texel;
    Extent size;
    u64 pitch = 0;
    u64 offset = 0;
};

/// cudaResourceViewDesc: another format, size or range than the array's own.
struct ResourceView {
    u32 format = 0;  // a cudaResourceViewFormat
    Extent size;
    u32 first_level = 0;
    u32 last_level = 0;
    u32 first_layer = 0;
    u32 last_layer = 0;

    /// Nothing for the array's own format, and for the block-compressed ones.
    std::optional<TexelLayout> texel() const;
};

/// Whether every device can make this view of the array.
bool can_be_made(const ResourceView& view, const ArrayInfo& array);

/// A texture object or a surface object.
struct View {
    std::optional<ResourceIndex> target;  // an array or memory
    int level = 0;
    std::optional<MemoryView> memory;
    std::optional<ResourceView> resource_view;
    Sampler sampler;  // textures only
};

/// Only the member of its kind means anything.
struct Resource {
    ResourceKind kind = ResourceKind::array;
    std::string name;
    ArrayInfo array;
    MemoryInfo memory;
    View view;

    bool has_texels() const { return kind == ResourceKind::array || kind == ResourceKind::memory; }
    bool is_view() const { return kind == ResourceKind::texture || kind == ResourceKind::surface; }
};

/// An array, or for Geometry::linear_memory plain memory.
Resource array_resource(std::string name, const Shape& shape);
/// A texture or a surface on all of such a resource, without its target.
Resource view_resource(ResourceKind kind, std::string name, const Shape& shape,
                       const Sampler& sampler);

inline Geometry geometry_of(const ArrayInfo& array) {
    if (array.cubemap) return array.layered ? Geometry::cubes : Geometry::cube;
    if (array.layered) return array.size.height == 0 ? Geometry::lines : Geometry::planes;
    if (array.size.depth > 0) return Geometry::volume;
    return array.size.height > 0 ? Geometry::plane : Geometry::line;
}

/// The array has a texel, and is within the limits.
Shape shape_of(const ArrayInfo& array);
/// A capture does not tell a mipmapped array from its level 0. The two give other texels only if
/// the clamp is above 0, and a mipmapped array's coordinates are normalized.
int levels_seen_by(const View& texture, const ArrayInfo& array);

/// What fetches through the view are of. `target` is null if it is not known.
std::optional<TexelLayout> texel_seen_by(const View& view, const Resource* target);
/// How many address modes apply: none to linear memory.
int addressed_axes(const View& view, const Resource* target);

/// "512", "512x512" or "64x64x16".
std::string to_string(const Extent& extent);

template <>
struct Names<ResourceKind> {
    static constexpr std::string_view what = "kind of resource";
    static constexpr std::array<std::string_view, 7> names{
        "array", "memory", "texture", "surface", "registration", "import", "semaphore"};
};

}  // namespace texscope
