#include "model/resource.h"

#include <fmt/format.h>

namespace texscope {

std::optional<TexelLayout> ResourceView::texel() const {
    // From 1 on they come in threes, of 1, 2 and 4 channels.
    constexpr std::pair<Numeric, u8> channel_types[] = {
        {Numeric::uint, 1}, {Numeric::sint, 1}, {Numeric::uint, 2},     {Numeric::sint, 2},
        {Numeric::uint, 4}, {Numeric::sint, 4}, {Numeric::floating, 2}, {Numeric::floating, 4}};
    if (format == 0 || format > 3 * std::size(channel_types)) return std::nullopt;
    const auto [numeric, bytes] = channel_types[(format - 1) / 3];
    return TexelLayout{numeric, static_cast<u8>(1 << (format - 1) % 3), bytes};
}

Resource array_resource(std::string name, const Shape& shape) {
    if (shape.geometry == Geometry::linear_memory)
        return {
            ResourceKind::memory, std::move(name), {}, {shape.bytes(), 0, 0, shape.format->layout}};
    Resource resource{ResourceKind::array, std::move(name)};
    resource.array.texel = shape.format->layout;
    ArrayInfo& array = resource.array;
    const Geometry geometry = shape.geometry;
    array.layered = is_layered(geometry);
    array.cubemap = is_cube(geometry);
    array.size = {
        static_cast<u64>(shape.size.width),
        coordinates_of(geometry) > 1 ? static_cast<u64>(shape.size.height) : 0,
        array.layered || coordinates_of(geometry) == 3 ? static_cast<u64>(shape.depth) : 0};
    array.levels = shape.levels;
    array.surface = true;
    array.gather = shape.is_flat();
    return resource;
}

Resource view_resource(ResourceKind kind, std::string name, const Shape& shape,
                       const Sampler& sampler) {
    Resource object{kind, std::move(name)};
    object.view.sampler = sampler;
    if (shape.geometry == Geometry::linear_memory)
        object.view.memory = {shape.format->layout, {shape.size.area()}};
    return object;
}

Shape shape_of(const ArrayInfo& array) {
    return {
        &format_with(array.texel->numeric, array.texel->channels, array.texel->channel_bytes),
        {static_cast<int>(array.size.width), static_cast<int>(std::max<u64>(array.size.height, 1))},
        geometry_of(array),
        static_cast<int>(std::max<u64>(array.size.depth, 1)),
        array.levels};
}

bool can_be_made(const ResourceView& view, const ArrayInfo& array) {
    const std::optional<TexelLayout> texel = view.format != 0 ? view.texel() : array.texel;
    const u64 layers = array.layered ? array.size.depth / (array.cubemap ? 6 : 1) : 1;
    const bool has_all_layers =
        !array.layered || (view.first_layer == 0 && view.last_layer + u64{1} == layers);
    return texel && array.texel && texel->bytes() == array.texel->bytes() &&
           view.first_level <= view.last_level &&
           view.last_level < static_cast<u32>(array.levels) &&
           (has_all_layers || (view.first_level == view.last_level &&
                               view.first_layer <= view.last_layer && view.last_layer < layers));
}

int levels_seen_by(const View& texture, const ArrayInfo& array) {
    return texture.level == 0 && (texture.sampler.most_level > 0 || texture.sampler.normalized)
               ? array.levels
               : 1;
}

std::optional<TexelLayout> texel_seen_by(const View& view, const Resource* target) {
    if (view.memory) return view.memory->texel;
    if (view.resource_view && view.resource_view->format != 0) return view.resource_view->texel();
    return target != nullptr ? target->array.texel : std::nullopt;
}

int addressed_axes(const View& view, const Resource* target) {
    if (view.memory) return view.memory->size.height > 0 ? 2 : 0;
    if (target == nullptr) return 1;
    const ArrayInfo& array = target->array;
    if (array.size.depth > 0 && !array.layered && !array.cubemap) return 3;
    return array.size.height > 0 ? 2 : 1;
}

std::string to_string(const Extent& extent) {
    if (extent.depth > 0 && extent.height == 0)
        return fmt::format("{} by {}", extent.width, count_of(extent.depth, "layer"));
    if (extent.depth > 0) return fmt::format("{}x{}x{}", extent.width, extent.height, extent.depth);
    return extent.height > 0 ? fmt::format("{}x{}", extent.width, extent.height)
                             : fmt::format("{}", extent.width);
}

}  // namespace texscope
