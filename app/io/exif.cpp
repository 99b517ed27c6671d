#include "io/exif.h"

#include <cstring>

namespace texscope {
namespace {

/// 0 where the bytes end.
std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t size, bool big_endian) {
    if (at + size > bytes.size()) return 0;
    std::size_t value = 0;
    for (std::size_t i = 0; i < size; ++i)
        value = value << 8 | static_cast<u8>(bytes[at + (big_endian ? i : size - 1 - i)]);
    return value;
}

int orientation_in_tiff(std::string_view tiff) {
    constexpr std::size_t orientation_tag = 0x0112;
    constexpr std::size_t entry_bytes = 12;
    const auto number = [&](std::size_t at, std::size_t size) {
        return number_at(tiff, at, size, tiff.starts_with("MM"));
    };
    const std::size_t directory = number(4, 4);
    for (std::size_t i = 0; i < number(directory, 2); ++i) {
        const std::size_t entry = directory + 2 + i * entry_bytes;
        const std::size_t value = number(entry + 8, 2);
        if (number(entry, 2) == orientation_tag && value >= 1 && value <= 8)
            return static_cast<int>(value);
    }
    return 1;
}

}  // namespace

int exif_orientation(std::string_view jpeg) {
    constexpr std::string_view exif_name("Exif\0\0", 6);
    for (std::size_t at = 2;
         at + 4 < jpeg.size() && jpeg[at] == '\xff' && jpeg[at + 1] != '\xda';) {
        const std::size_t length = number_at(jpeg, at + 2, 2, true);
        const std::string_view segment = jpeg.substr(at + 4, length);
        if (jpeg[at + 1] == '\xe1' && segment.starts_with(exif_name))
            return orientation_in_tiff(segment.substr(exif_name.size()));
        at += 2 + length;
    }
    return 1;
}

Image turn_upright(Image stored, int orientation) {
    if (orientation == 1) return stored;
    const Size from = stored.size();
    const bool transposed = orientation >= 5;
    const bool columns_reversed = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool rows_reversed =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Image upright({&stored.format(), transposed ? Size{from.height, from.width} : from});
    for (int y = 0; y < from.height; ++y) {
        for (int x = 0; x < from.width; ++x) {
            const Point source{columns_reversed ? from.width - 1 - x : x,
                               rows_reversed ? from.height - 1 - y : y};
            std::memcpy(upright.texel(transposed ? Point{y, x} : Point{x, y}), stored.texel(source),
                        stored.format().texel_bytes());
        }
    }
    return upright;
}

}  // namespace texscope
