#include "io/texel_encoding.h"

#include <squish.h>

namespace texscope {
namespace {

constexpr int block_side = 4;

int block_bytes(TexelEncoding::Kind kind) {
    return kind == TexelEncoding::bc1 || kind == TexelEncoding::bc4 ? 8 : 16;
}

/// To four bytes a texel.
std::vector<u8> decompress(TexelEncoding::Kind kind, std::string_view blocks, Size size) {
    // BC4 and BC5 are made of the alpha blocks of BC3.
    const bool has_colours = kind <= TexelEncoding::bc3;
    const int method = kind == TexelEncoding::bc1
                           ? squish::kDxt1
                           : (kind == TexelEncoding::bc2 ? squish::kDxt3 : squish::kDxt5);
    std::vector<u8> texels(size.area() * 4);
    if (has_colours) {
        squish::DecompressImage(texels.data(), size.width, size.height, blocks.data(), method);
        return texels;
    }
    const std::size_t count = blocks.size() / block_bytes(kind);
    std::string as_alpha(16 * count, '\0');
    std::vector<u8> decoded(texels.size());
    for (std::size_t channel = 0; channel < (kind == TexelEncoding::bc5 ? 2 : 1); ++channel) {
        for (std::size_t i = 0; i < count; ++i)
            blocks.copy(&as_alpha[16 * i], 8, i * block_bytes(kind) + 8 * channel);
        squish::DecompressImage(decoded.data(), size.width, size.height, as_alpha.data(), method);
        for (std::size_t i = 0; i < size.area(); ++i) texels[4 * i + channel] = decoded[4 * i + 3];
    }
    return texels;
}

}  // namespace

std::size_t TexelEncoding::slice_bytes(Size size) const {
    if (kind >= bc1)
        return Size{divide_up(size.width, block_side), divide_up(size.height, block_side)}.area() *
               block_bytes(kind);
    return size.area() * format_named(format).layout.channel_bytes *
           (kind >= rgb_padded ? 4 : channels);
}

Picture TexelEncoding::blank(const Shape& shape) const {
    Picture picture = blank_picture(shape, channels, false);
    if (kind >= bc1)
        picture.notes.push_back(
            fmt::format("decoded BC{} to {}; a GPU may decode the same blocks a level or two apart",
                        kind - bc1 + 1, format));
    return picture;
}

void TexelEncoding::decode(std::string_view& bytes, Image& image, int level, int first,
                           int count) const {
    const Size size = image.shape().level(level).size;
    const TexelLayout layout = image.format().layout;
    const u32 opaque = channel_bits(layout, image.format().white());
    const std::size_t kept = std::size_t{1} * channels * layout.channel_bytes;
    require_bytes(bytes.size(), count * slice_bytes(size));
    for (int z = first; z < first + count; ++z, bytes.remove_prefix(slice_bytes(size))) {
        const std::vector<u8> decoded =
            kind >= bc1 ? decompress(kind, bytes.substr(0, slice_bytes(size)), size)
                        : std::vector<u8>();
        const u8* in = kind >= bc1 ? decoded.data() : reinterpret_cast<const u8*>(bytes.data());
        u8* out = &image.bytes()[image.shape().offset_of({0, 0, z, level})];
        for (std::size_t i = 0; i < size.area();
             ++i, in += kind >= rgb_padded ? 4 : kept, out += layout.bytes()) {
            std::memcpy(out, in, kept);
            if (channels == 3) std::memcpy(out + kept, &opaque, layout.channel_bytes);
            if (kind == bgr || kind == bgr_padded) std::swap(out[0], out[2]);
        }
    }
}

}  // namespace texscope
