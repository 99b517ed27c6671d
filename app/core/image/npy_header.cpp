#include "core/image/npy_header.h"

#include <fmt/format.h>

namespace texscope {

std::string npy_header(TexelLayout texel, const std::vector<u64>& shape) {
    constexpr std::size_t preamble_bytes = 10;
    constexpr std::size_t alignment = 64;
    const char kind =
        texel.numeric == Numeric::floating ? 'f' : (texel.is_signed_integer() ? 'i' : 'u');
    std::string text =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                    texel.channel_bytes == 1 ? '|' : '<', kind, texel.channel_bytes,
                    fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    text.append(alignment - 1 - (preamble_bytes + text.size()) % alignment, ' ').append("\n");
    return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(text.size()) + '\0' + text;
}

}  // namespace texscope
