#include "core/image/image.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"

namespace texscope {

std::string to_string(const Shape& shape) {
    return fmt::format("{} {}", to_string(shape.size), shape.format->name);
}

void require_within_limits(const Shape& shape) {
    const Size size = shape.size;
    if (size.width < 1 || size.height < 1) {
        throw UsageError(fmt::format("a texture of {} has no texels", to_string(size)));
    }
    if (size.width > limits::texture_side || size.height > limits::texture_side) {
        throw UsageError(fmt::format("{} is too large: a side is at most {} texels",
                                     to_string(size), limits::texture_side));
    }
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
