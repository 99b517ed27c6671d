// What the readers share.
#pragma once

#include <fmt/format.h>

#include "core/error.h"
#include "core/image/convert.h"
#include "core/text.h"
#include "platform/memory.h"

namespace texscope {

/// The size, checked against the limits before it is narrowed to int.
inline Shape checked_shape(const Format& format, i64 width, i64 height,
                           Geometry geometry = Geometry::plane, i64 depth = 1, i64 levels = 1) {
    const auto narrow = [](i64 side) {
        return static_cast<int>(std::clamp<i64>(side, 0, 0x7fffffff));
    };
    const Shape shape{&format,
                      {narrow(width), narrow(height)},
                      geometry,
                      narrow(depth),
                      std::max(narrow(levels), 1)};
    require_within_limits(shape);
    return shape;
}

inline void require_bytes(std::size_t present, std::size_t needed) {
    if (present >= needed) return;
    throw FileError(fmt::format("the file is truncated: its texels take {}, and it has {}",
                                count_of(needed, "byte"), with_commas(present)));
}

/// Zeros, with an opaque alpha if the file has three channels.
inline Picture blank_picture(const Shape& shape, int channels, bool grey) {
    require_memory(shape.bytes());
    Picture picture{Image(shape), channels, grey && channels <= 2, {}};
    for (int y = 0; channels == 3 && y < shape.stacked().height; ++y) {
        for (int x = 0; x < shape.size.width; ++x)
            picture.image.set_value({x, y}, 3, shape.format->white());
    }
    return picture;
}

}  // namespace texscope
