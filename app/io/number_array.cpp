#include "io/number_array.h"

#include <cmath>

#include "io/picture_builder.h"

namespace texscope {
namespace {

Numeric numeric_for(const NumberArray& array) {
    if (array.kind == 'f') return Numeric::floating;
    if (array.kind == 'i') return Numeric::sint;
    return array.item_bytes <= 2 ? Numeric::unorm : Numeric::uint;
}

}  // namespace

Picture picture_of(const NumberArray& array, Geometry geometry) {
    const auto [slices, rows, columns, channels] =
        std::array{array.axes[0], array.axes[1], array.axes[2], array.axes[3]};
    const int channel_count = static_cast<int>(channels.length);
    const Format& format =
        format_with(numeric_for(array), channel_count, std::min(array.item_bytes, 4));
    Picture picture =
        blank_picture(checked_shape(format, columns.length, rows.length, geometry, slices.length),
                      channel_count, false);
    Image& image = picture.image;

    const bool bit_for_bit = array.item_bytes <= 4 && array.kind != 'b';
    const bool has_whole_rows =
        bit_for_bit && !array.big_endian && channel_count != 3 &&
        columns.stride == static_cast<std::size_t>(format.texel_bytes()) &&
        (channel_count == 1 || channels.stride == static_cast<std::size_t>(array.item_bytes));
    u64 changed = 0;
    for (int y = 0; y < image.shape().stacked().height; ++y) {
        const std::size_t row = y / rows.length * slices.stride + y % rows.length * rows.stride;
        if (has_whole_rows)
            std::memcpy(image.texel({0, y}), &array.data[row], image.shape().row_bytes());
        for (int x = 0; x < columns.length && !has_whole_rows; ++x) {
            for (int c = 0; c < channel_count; ++c) {
                const std::size_t offset = row + x * columns.stride + c * channels.stride;
                if (bit_for_bit) {
                    std::memcpy(image.texel({x, y}) + i64{c} * array.item_bytes,
                                array.item(offset).data(), array.item_bytes);
                    continue;
                }
                const double value = array.number(offset);
                image.set_value({x, y}, c, value);
                changed += image.value({x, y}, c) != value && !std::isnan(value);
            }
        }
    }
    if (changed > 0) {
        picture.notes.push_back(fmt::format(
            "textures hold at most 32 bits a channel, so {} of {} bits {} rounded or clamped",
            count_of(changed, "value"), 8 * array.item_bytes, changed == 1 ? "was" : "were"));
    }
    return picture;
}

}  // namespace texscope
