// Numbers of any type and layout, as NumPy and TIFF files hold them.
#pragma once

#include <array>
#include <cstring>

#include "core/image/convert.h"

namespace texscope {

struct NumberAxis {
    i64 length = 1;
    std::size_t stride = 0;  // in bytes
};

struct NumberArray {
    char kind = 0;  // b, i, u or f
    int item_bytes = 0;
    bool big_endian = false;
    std::vector<NumberAxis> axes;
    std::string_view data;

    /// The item at `offset`, in the host's byte order.
    std::array<u8, 16> item(std::size_t offset) const {
        std::array<u8, 16> bytes{};
        std::memcpy(bytes.data(), &data[offset], item_bytes);
        if (big_endian) std::reverse(bytes.begin(), bytes.begin() + item_bytes);
        return bytes;
    }

    double number(std::size_t offset) const {
        const std::array<u8, 16> bytes = item(offset);
        const u64 low = bits_as<std::array<u64, 2>>(bytes)[0];
        if (kind == 'i')
            return item_bytes == 8 ? static_cast<double>(static_cast<i64>(low))
                                   : sign_extend(static_cast<u32>(low), item_bytes);
        if (kind != 'f') return static_cast<double>(low);
        if (item_bytes == 16) return static_cast<double>(bits_as<long double>(bytes));
        if (item_bytes == 8) return bits_as<double>(low);
        return channel_value({Numeric::floating, 1, static_cast<u8>(item_bytes)},
                             static_cast<u32>(low));
    }
};

/// Its axes are slices, rows, columns and up to four channels. Throws UsageError beyond the limits.
Picture picture_of(const NumberArray& array, Geometry geometry);

}  // namespace texscope
