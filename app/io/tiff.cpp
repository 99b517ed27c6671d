#include "io/tiff.h"

#include <tiffio.h>

#include <memory>

#include "core/limits.h"
#include "io/exif.h"
#include "io/number_array.h"
#include "io/picture_builder.h"

namespace texscope {
namespace {

thread_local std::string tiff_error;

void keep_tiff_error(const char* /*module*/, const char* format, va_list arguments) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    tiff_error = text.data();
}

[[noreturn]] void refuse_tiff() {
    throw FileError("its TIFF data are damaged or cut short: " + tiff_error);
}

template <class Value>
Value tag_of(TIFF* file, u32 tag) {
    Value value{};
    TIFFGetFieldDefaulted(file, tag, &value);
    return value;
}

struct Page {
    explicit Page(TIFF* file)
        : width(tag_of<u32>(file, TIFFTAG_IMAGEWIDTH)),
          height(tag_of<u32>(file, TIFFTAG_IMAGELENGTH)),
          samples(tag_of<u16>(file, TIFFTAG_SAMPLESPERPIXEL)),
          bits(tag_of<u16>(file, TIFFTAG_BITSPERSAMPLE)),
          type(tag_of<u16>(file, TIFFTAG_SAMPLEFORMAT)),
          photometric(tag_of<u16>(file, TIFFTAG_PHOTOMETRIC)),
          orientation(tag_of<u16>(file, TIFFTAG_ORIENTATION)) {}
    bool operator==(const Page&) const = default;

    bool has_plain_samples() const { return photometric <= PHOTOMETRIC_RGB && bits >= 8; }

    u32 width, height;
    u16 samples, bits, type, photometric, orientation;
};

/// Strips are tiles that are as wide as the page.
std::string read_samples(TIFF* file, const Page& page) {
    const bool is_tiled = TIFFIsTiled(file) != 0;
    const u32 tile_width = is_tiled ? tag_of<u32>(file, TIFFTAG_TILEWIDTH) : page.width;
    const u32 tile_height = is_tiled
                                ? tag_of<u32>(file, TIFFTAG_TILELENGTH)
                                : std::min(tag_of<u32>(file, TIFFTAG_ROWSPERSTRIP), page.height);
    const u16 planes =
        tag_of<u16>(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page.samples : 1;
    const u64 texel = u64{page.samples} * page.bits / 8;
    const u64 piece = texel / planes;
    if (std::min(tile_width, tile_height) == 0 ||
        std::max(tile_width, tile_height) > limits::texture_side)
        refuse_tiff();
    require_memory((u64{page.width} * page.height + u64{tile_width} * tile_height) * texel);
    std::string samples(u64{page.width} * page.height * texel, '\0');
    std::string tile(piece * tile_width * tile_height, '\0');
    for (u16 plane = 0; plane < planes; ++plane) {
        for (u32 top = 0; top < page.height; top += tile_height) {
            for (u32 left = 0; left < page.width; left += tile_width) {
                const u64 rows = std::min<u64>(tile_height, page.height - top);
                const u64 columns = std::min<u64>(tile_width, page.width - left);
                const i64 got =
                    is_tiled ? TIFFReadEncodedTile(file, TIFFComputeTile(file, left, top, 0, plane),
                                                   tile.data(), std::ssize(tile))
                             : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, top, plane),
                                                    tile.data(), std::ssize(tile));
                if (got < static_cast<i64>(rows * tile_width * piece)) refuse_tiff();
                for (u64 y = 0; y < rows; ++y) {
                    for (u64 x = 0; x < columns; ++x)
                        tile.copy(
                            &samples[((top + y) * page.width + left + x) * texel + plane * piece],
                            piece, (y * tile_width + x) * piece);
                }
            }
        }
    }
    return samples;
}

/// For palettes, bilevel pages, YCbCr and CMYK.
Picture read_as_colours(TIFF* file, const Page& page, const Shape& shape) {
    Picture picture = blank_picture(shape, 4, false);
    if (TIFFReadRGBAImageOriented(file, page.width, page.height,
                                  reinterpret_cast<u32*>(picture.image.bytes().data()),
                                  page.orientation, 1) == 0)
        refuse_tiff();
    return picture;
}

Picture read_page(TIFF* file, const Page& page) {
    const Shape colours = checked_shape(format_named("rgba8"), page.width, page.height);
    if (!page.has_plain_samples()) return read_as_colours(file, page, colours);
    const bool is_float = page.type == SAMPLEFORMAT_IEEEFP;
    if (page.type > SAMPLEFORMAT_VOID || page.samples < 1 || page.samples > 4 || page.bits > 64 ||
        !std::has_single_bit(page.bits) || (is_float && page.bits == 8))
        throw FileError(fmt::format(
            "it has {} of {} bits{}, and a texel has up to 4 real ones of 8, 16, 32 or 64",
            count_of(page.samples, "sample"), page.bits,
            page.type > SAMPLEFORMAT_VOID ? ", complex" : ""));
    const std::string samples = read_samples(file, page);
    const std::size_t bytes = page.bits / 8;
    const std::size_t texel = bytes * page.samples;
    const char integer_kind = page.type == SAMPLEFORMAT_INT ? 'i' : 'u';
    Picture picture = picture_of(
        {is_float ? 'f' : integer_kind,
         static_cast<int>(bytes),
         false,
         {{}, {page.height, texel * page.width}, {page.width, texel}, {page.samples, bytes}},
         samples},
        Geometry::plane);
    picture.grey = page.photometric != PHOTOMETRIC_RGB && page.samples == 1;
    if (page.photometric == PHOTOMETRIC_MINISWHITE)
        picture.notes.emplace_back("it says that 0 is white; the values are kept as stored");
    return picture;
}

}  // namespace

Picture read_tiff(const std::filesystem::path& path) {
    TIFFSetErrorHandler(keep_tiff_error);
    TIFFSetWarningHandler(nullptr);
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpen(path.c_str(), "rm"), TIFFClose);
    if (!file) refuse_tiff();
    const Page first(file.get());
    const char* const description = tag_of<const char*>(file.get(), TIFFTAG_IMAGEDESCRIPTION);
    const bool mixes_axes =
        description != nullptr && contains(description, "ImageJ=") &&
        contains(description, "hyperstack=true") &&
        (contains(description, "channels=") || contains(description, "frames="));
    std::vector<Image> slices;
    Picture picture;
    u64 others = 0;
    for (;;) {
        if (Page(file.get()) == first) {
            picture = read_page(file.get(), first);
            slices.push_back(turn_upright(std::move(picture.image), first.orientation));
            checked_shape(slices[0].format(), first.width, first.height, Geometry::volume,
                          std::ssize(slices));
        } else {
            ++others;
        }
        if (TIFFLastDirectory(file.get()) != 0) break;
        if (TIFFReadDirectory(file.get()) == 0) refuse_tiff();
    }

    const Shape shape{&slices[0].format(), slices[0].size(),
                      slices.size() > 1 ? Geometry::volume : Geometry::plane,
                      static_cast<int>(slices.size())};
    require_memory(shape.bytes());
    picture.image = Image(shape);
    for (int z = 0; z < shape.depth; ++z)
        std::ranges::copy(slices[z].bytes(), picture.image.texel({0, z * shape.size.height}));
    if (others > 0)
        picture.notes.push_back(fmt::format("left out {} of another size or type than the first",
                                            count_of(others, "page")));
    if (mixes_axes)
        picture.notes.emplace_back(
            "it is an ImageJ hyperstack, whose channels and frames became slices too");
    return picture;
}

}  // namespace texscope
