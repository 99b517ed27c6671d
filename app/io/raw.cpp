#include "io/raw.h"

#include <cstring>

#include "core/limits.h"
#include "io/picture_builder.h"

namespace texscope {

Picture read_raw(std::string_view bytes, const RawLayout& layout) {
    const Shape& shape = layout.shape;
    require_within_limits(shape);
    const std::size_t pitch = layout.pitch.value_or(shape.row_bytes());
    const std::size_t offset = layout.offset.value_or(0);
    if (pitch < shape.row_bytes()) {
        throw FileError(fmt::format("a pitch of {} is less than one row of {}, which takes {}",
                                    count_of(pitch, "byte"), to_string(shape), shape.row_bytes()));
    }
    if (pitch > limits::image_file_bytes || offset > bytes.size()) {
        throw FileError(fmt::format("the pitch or offset is beyond the file's {}",
                                    count_of(bytes.size(), "byte")));
    }
    require_bytes(bytes.size() - offset, pitch * (shape.stacked().height - 1) + shape.row_bytes());
    if (!layout.offset && bytes.size() > pitch * shape.stacked().height) {
        throw FileError(
            fmt::format("it is ambiguous as a raw dump: it has {}, but {} takes {}; check "
                        "--size and --format, or give --pitch or --offset (0 reads from the start)",
                        count_of(bytes.size(), "byte"), to_string(shape),
                        with_commas(pitch * shape.stacked().height)));
    }
    Picture picture = blank_picture(shape, shape.format->channels(), false);
    for (int y = 0; y < shape.stacked().height; ++y) {
        std::memcpy(picture.image.texel({0, y}), &bytes[offset + y * pitch], shape.row_bytes());
    }
    return picture;
}

}  // namespace texscope
