// How DDS and KTX2 files store a slice of texels.
#pragma once

#include <cstring>

#include "io/picture_builder.h"

namespace texscope {

struct TexelEncoding {
    /// What it is decoded to.
    std::string_view format;
    /// Those that the file has: 3 in an rgba format get an opaque alpha.
    int channels = 4;
    enum Kind { plain, bgr, rgb_padded, bgr_padded, bc1, bc2, bc3, bc4, bc5 } kind = plain;

    std::size_t slice_bytes(Size size) const;
    /// Zeros of that shape, with a note if decoding is not exact.
    Picture blank(const Shape& shape) const;
    /// Takes `count` slices of one level, from `first` on, off the front of `bytes`.
    /// Throws FileError.
    void decode(std::string_view& bytes, Image& image, int level, int first, int count) const;
};

/// A little-endian number of a file's header. Throws FileError if the file ends before it.
template <class Number = u32>
Number header_number(std::string_view bytes, std::size_t at) {
    if (bytes.size() < at + sizeof(Number))
        throw FileError("the file is truncated inside its header");
    Number number = 0;
    std::memcpy(&number, &bytes[at], sizeof number);
    return number;
}

}  // namespace texscope
