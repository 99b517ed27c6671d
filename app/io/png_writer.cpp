#include "io/png_writer.h"

#include <png.h>

#include "core/error.h"

namespace texscope {
namespace {

/// libpng reports errors by longjmp, so this frame holds nothing with a destructor.
bool write_rows(png_structp png, png_infop info, const Image& image, bool has_alpha) {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    const int colour = has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB;
    png_set_IHDR(png, info, image.size().width, image.size().height,
                 8 * image.format().layout.channel_bytes,
                 image.format().channels() == 1 ? PNG_COLOR_TYPE_GRAY : colour, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    if (image.format().channels() == 4 && !has_alpha) png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int y = 0; y < image.size().height; ++y) png_write_row(png, image.texel({0, y}));
    png_write_end(png, nullptr);
    return true;
}

}  // namespace

bool png_holds_exactly(const Format& format) {
    return !format.is_float() && !format.layout.is_signed_integer() &&
           format.layout.channel_bytes <= 2;
}

std::string encode_png(const Image& image, std::vector<std::string>& losses) {
    const Format& format = image.format();
    // Two channels would mean grey and alpha, so they are written as red and green.
    const Format& written =
        format_with(Numeric::unorm, format.channels() == 1 ? 1 : 4,
                    png_holds_exactly(format) ? format.layout.channel_bytes : 2);
    const Image rows =
        convert({image, format.channels(), false, {}}, {&written, image.size()}, losses);

    std::string bytes;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto append = [](png_structp writer, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(writer))
            ->append(reinterpret_cast<const char*>(data), size);
    };
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    const bool whole = info != nullptr && write_rows(png, info, rows, format.channels() == 4);
    png_destroy_write_struct(&png, &info);
    if (!whole) throw FileError("libpng could not encode the image");
    return bytes;
}

}  // namespace texscope
