#include "io/exif.h"

#include <libexif/exif-data.h>

#include <cstring>
#include <memory>

namespace texscope {

int exif_orientation(std::string_view jpeg) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(jpeg.data()),
                                static_cast<unsigned>(jpeg.size())),
        exif_data_unref);
    const ExifEntry* const entry =
        data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (entry == nullptr || entry->size < sizeof(ExifShort)) return 1;
    const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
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
