#include "core/image/image.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"

namespace texscope {

namespace {

/// From Geometry::line on.
constexpr std::array<std::string_view, 8> geometry_names{
    "1d", "2d", "3d", "1d-layered", "layered", "cubemap", "cubemap-layered", "linear"};

/// Empty if CUDA has such a texture.
std::string why_malformed(const Shape& shape) {
    const Geometry geometry = shape.geometry;
    const bool has_depth =
        geometry == Geometry::volume || is_layered(geometry) || is_cube(geometry);
    if (shape.depth > 1 && !has_depth) return "it has no depth";
    if ((geometry == Geometry::line || geometry == Geometry::lines) && shape.size.height > 1)
        return "its height is 1";
    if (is_cube(geometry) && shape.size.width != shape.size.height) return "its faces are square";
    if (geometry == Geometry::cube && shape.depth != 6) return "it has 6 faces";
    if (geometry == Geometry::cubes && shape.depth % 6 != 0) return "each layer has 6 faces";
    if (shape.levels > shape.most_levels())
        return fmt::format("it has at most {}", count_of(shape.most_levels(), "level"));
    return {};
}

}  // namespace

Shape Shape::level(int number) const {
    const auto halved = [number](int side) { return std::max(side >> number, 1); };
    return {format,
            {halved(size.width), halved(size.height)},
            geometry,
            geometry == Geometry::volume ? halved(depth) : depth};
}

int Shape::most_levels() const {
    if (geometry == Geometry::linear_memory) return 1;
    const int side = std::max({size.width, size.height, geometry == Geometry::volume ? depth : 1});
    return static_cast<int>(std::bit_width(static_cast<u32>(side)));
}

bool Shape::contains(const TexelPlace& place) const {
    if (place.level < 0 || place.level >= levels) return false;
    const Shape own = level(place.level);
    return own.size.contains({place.x, place.y}) && place.z >= 0 && place.z < own.depth;
}

std::size_t Shape::level_offset(int number) const {
    std::size_t texels = 0;
    for (int i = 0; i < number; ++i) texels += level(i).size.area() * level(i).depth;
    return texels * format->texel_bytes();
}

std::size_t Shape::offset_of(const TexelPlace& place) const {
    const Size own = level(place.level).size;
    return level_offset(place.level) +
           ((std::size_t{1} * place.z * own.height + place.y) * own.width + place.x) *
               format->texel_bytes();
}

std::string_view name_of(Geometry geometry) {
    return geometry_names.at(static_cast<std::size_t>(geometry) - 1);
}

Geometry parse_geometry(std::string_view name) {
    return static_cast<Geometry>(index_of_name(geometry_names, name, "kind of texture") + 1);
}

std::string size_text(const Shape& shape) {
    return to_string(shape.size) + (shape.depth > 1 ? fmt::format("x{}", shape.depth) : "");
}

std::string to_string(const Shape& shape) {
    std::string text = fmt::format("{} {}", size_text(shape), shape.format->name);
    if (shape.geometry != Geometry::plane) text += fmt::format(" {}", name_of(shape.geometry));
    return shape.levels > 1 ? fmt::format("{} with {} levels", text, shape.levels) : text;
}

void require_within_limits(const Shape& shape) {
    const Size size = shape.size;
    if (size.width < 1 || size.height < 1 || shape.depth < 1) {
        throw UsageError(fmt::format("a texture of {} has no texels", size_text(shape)));
    }
    if (std::max({size.width, size.height, shape.depth}) > limits::texture_side) {
        throw UsageError(fmt::format("{} is too large: a side is at most {} texels",
                                     size_text(shape), limits::texture_side));
    }
    if (const std::string why = why_malformed(shape); !why.empty())
        throw UsageError(fmt::format(
            "a texture of kind {} cannot be {}{}: {}", name_of(shape.geometry), size_text(shape),
            shape.levels > 1 ? fmt::format(" with {} levels", shape.levels) : "", why));
    if (shape.bytes() > limits::texture_bytes) {
        throw UsageError(fmt::format("{} is too large: it takes {} MiB, and the limit is {} MiB",
                                     to_string(shape), shape.bytes() >> 20,
                                     limits::texture_bytes >> 20));
    }
}

Image::Image(const Shape& shape) : shape_(shape) {
    require_within_limits(shape);
    bytes_.resize(shape.bytes());
}

double Image::value(Point at, int channel) const {
    return channel_value(format().layout, stored(at).word[channel]);
}

void Image::set_value(Point at, int channel, double value) {
    const TexelLayout layout = format().layout;
    const u32 bits = channel_bits(layout, value);
    u8* out = texel(at) + std::size_t{1} * channel * layout.channel_bytes;
    for (int i = 0; i < layout.channel_bytes; ++i) out[i] = static_cast<u8>(bits >> (8 * i));
}

u32 channel_bits(TexelLayout layout, double value) {
    if (layout.numeric == Numeric::floating) {
        const auto single = static_cast<float>(value);
        return layout.channel_bytes == 4 ? bits_as<u32>(single) : float_to_half(single);
    }
    if (std::isnan(value)) return 0;
    const u32 mask = ~0U >> (32 - 8 * layout.channel_bytes);
    const double highest = layout.is_signed_integer() ? mask >> 1 : mask;
    double lowest = 0;
    if (layout.numeric == Numeric::snorm) lowest = -highest;
    if (layout.numeric == Numeric::sint) lowest = -highest - 1;
    if (layout.numeric != Numeric::uint && layout.numeric != Numeric::sint) value *= highest;
    value = std::clamp(value, lowest, highest);
    return static_cast<u32>(static_cast<i64>(value + (value < 0 ? -0.5 : 0.5))) & mask;
}

void copy_region(const u8* rows, const Shape& shape, const Region& region, u8* out) {
    const std::size_t texel = shape.format->texel_bytes();
    const Size taken = region.taken();
    for (int y = 0; y < taken.height; ++y) {
        const u8* row = rows + (region.origin.y + y * region.stride) * shape.row_bytes() +
                        region.origin.x * texel;
        if (region.stride == 1) {
            std::memcpy(out, row, taken.width * texel);
        } else {
            for (int x = 0; x < taken.width; ++x) {
                std::memcpy(out + x * texel, row + x * texel * region.stride, texel);
            }
        }
        out += taken.width * texel;
    }
}

void merge_marks(const u8* marks, int width, const Region& region, u8* out) {
    const Size taken = region.taken();
    std::fill_n(out, taken.area(), 0);
    for (int y = 0; y < region.size.height; ++y) {
        const u8* const row = marks + i64{region.origin.y + y} * width + region.origin.x;
        u8* const merged = out + i64{y / region.stride} * taken.width;
        for (int x = 0; x < region.size.width; ++x) {
            if (row[x] != 0) merged[x / region.stride] |= row[x];
        }
    }
}

}  // namespace texscope
