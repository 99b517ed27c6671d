#include "io/npy.h"

#include <cmath>
#include <cstring>

#include "core/limits.h"
#include "io/picture_builder.h"

namespace texscope {
namespace {

struct Axis {
    i64 length = 1;
    std::size_t stride = 0;  // in bytes
};

struct Array {
    char kind = 0;  // b, i, u or f
    int item_bytes = 0;
    bool big_endian = false;
    std::vector<Axis> axes;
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

/// What follows `'key':` in the header's Python dictionary.
std::string_view field(std::string_view header, std::string_view key) {
    const std::size_t at = header.find(key);
    const std::size_t colon = at == std::string_view::npos ? at : header.find(':', at);
    if (colon == std::string_view::npos)
        throw FileError(fmt::format("its .npy header has no '{}'", key));
    return trim(header.substr(colon + 1));
}

void read_type(std::string_view text, Array& array) {
    if (!text.starts_with('\'') && !text.starts_with('"'))
        throw FileError("it holds records, not plain numbers");
    const std::string_view name = text.substr(1, text.find(text[0], 1) - 1);
    const std::string_view type =
        name.substr(std::min(name.find_first_not_of("<>|="), name.size()));
    if (!is_one_of(type, "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 f16")) {
        throw FileError(fmt::format(
            "its dtype '{}' is not a real number type{}", name.substr(0, 20),
            type.starts_with('c') ? "; save the real and imaginary parts as two channels" : ""));
    }
    array.kind = type[0];
    array.item_bytes = std::stoi(std::string(type.substr(1)));
    array.big_endian = name.starts_with('>');
}

void read_axes(std::string_view header, Array& array) {
    const std::string_view shape = field(header, "shape");
    if (!shape.starts_with('(') || shape.find(')') == std::string_view::npos)
        throw FileError("its .npy header has no valid shape");
    for (std::string_view piece : split(shape.substr(1, shape.find(')') - 1), ',')) {
        piece = trim(piece);
        if (piece.ends_with('L')) piece.remove_suffix(1);  // written by Python 2
        if (piece.empty()) continue;
        const double length = parse_number(piece).value_or(-1);
        if (!(length >= 0 && length < 1e18)) throw FileError("its .npy header has no valid shape");
        if (length < 1) throw FileError("the array is empty");
        array.axes.push_back({static_cast<i64>(length)});
    }
    const bool fortran_order = field(header, "fortran_order").starts_with("True");
    std::size_t stride = array.item_bytes;
    for (std::size_t i = 0; i < array.axes.size(); ++i) {
        Axis& axis = array.axes[fortran_order ? i : array.axes.size() - 1 - i];
        if (static_cast<std::size_t>(axis.length) > limits::image_file_bytes / stride) {
            throw FileError(fmt::format("the array is too large: the limit is {} MiB",
                                        limits::texture_bytes >> 20));
        }
        axis.stride = stride;
        stride *= axis.length;
    }
    require_bytes(array.data.size(), stride);
}

Array parse(std::string_view bytes) {
    if (bytes.size() < 12) throw FileError("the file is truncated inside its .npy header");
    if (bytes[6] < 1 || bytes[6] > 3)
        throw FileError(fmt::format("it is .npy version {}, and 1 to 3 are known", int{bytes[6]}));
    const std::size_t length_bytes = bytes[6] == 1 ? 2 : 4;
    u32 length = 0;
    std::memcpy(&length, &bytes[8], length_bytes);
    bytes.remove_prefix(8 + length_bytes);
    if (bytes.size() < length) throw FileError("the file is truncated inside its .npy header");
    Array array;
    array.data = bytes.substr(length);
    read_type(field(bytes.substr(0, length), "descr"), array);
    read_axes(bytes.substr(0, length), array);
    return array;
}

/// Rows, columns and channels.
std::array<Axis, 3> picture_axes(const Array& array, std::vector<std::string>& notes) {
    std::vector<Axis> axes = array.axes;
    while (axes.size() > 3 && axes[0].length == 1) axes.erase(axes.begin());
    while (axes.size() < 2) axes.insert(axes.begin(), Axis{});
    if (axes.size() == 2) return {axes[0], axes[1], Axis{}};
    if (axes.size() == 3 && axes[2].length <= 4) return {axes[0], axes[1], axes[2]};
    if (axes.size() == 3 && axes[0].length <= 4) {
        notes.emplace_back("read as (channels, height, width)");
        return {axes[1], axes[2], axes[0]};
    }
    std::vector<i64> lengths;
    for (const Axis& axis : array.axes) lengths.push_back(axis.length);
    throw FileError(
        fmt::format("its shape ({}) is ambiguous: one picture is (height, width), or has up to "
                    "4 channels first or last; save one slice of it",
                    fmt::join(lengths, ", ")));
}

Numeric numeric_for(const Array& array) {
    if (array.kind == 'f') return Numeric::floating;
    if (array.kind == 'i') return Numeric::sint;
    return array.item_bytes <= 2 ? Numeric::unorm : Numeric::uint;
}

}  // namespace

Picture read_npy(std::string_view bytes) {
    const Array array = parse(bytes);
    std::vector<std::string> notes;
    const auto [rows, columns, channels] = picture_axes(array, notes);
    const int channel_count = static_cast<int>(channels.length);
    const Format& format =
        format_with(numeric_for(array), channel_count, std::min(array.item_bytes, 4));
    Picture picture =
        blank_picture(checked_shape(format, columns.length, rows.length), channel_count, false);
    Image& image = picture.image;

    const bool bit_for_bit = array.item_bytes <= 4 && array.kind != 'b';
    if (bit_for_bit && !array.big_endian && channel_count != 3 &&
        rows.stride == image.shape().row_bytes() &&
        columns.stride == static_cast<std::size_t>(format.texel_bytes())) {
        std::memcpy(image.bytes().data(), array.data.data(), image.bytes().size());
        picture.notes = notes;
        return picture;
    }
    u64 changed = 0;
    for (int y = 0; y < rows.length; ++y) {
        for (int x = 0; x < columns.length; ++x) {
            for (int c = 0; c < channel_count; ++c) {
                const std::size_t offset =
                    y * rows.stride + x * columns.stride + c * channels.stride;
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
        notes.push_back(fmt::format(
            "textures hold at most 32 bits a channel, so {} of {} bits {} rounded or clamped",
            count_of(changed, "value"), 8 * array.item_bytes, changed == 1 ? "was" : "were"));
    }
    picture.notes = notes;
    return picture;
}

std::vector<double> read_npy_numbers(std::string_view bytes) {
    const Array array = parse(bytes);
    std::size_t count = 1;
    for (const Axis& axis : array.axes) count *= axis.length;
    std::vector<double> numbers(count);
    for (std::size_t i = 0; i < count; ++i) {
        std::size_t offset = 0;
        std::size_t rest = i;
        for (auto axis = array.axes.rbegin(); axis != array.axes.rend(); ++axis) {
            offset += rest % axis->length * axis->stride;
            rest /= axis->length;
        }
        numbers[i] = array.number(offset);
    }
    return numbers;
}

std::string npy_header(const Shape& shape) {
    const TexelLayout layout = shape.format->layout;
    const char integer_kind = layout.is_signed_integer() ? 'i' : 'u';
    const std::string dictionary = fmt::format(
        "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}, {}, {}), }}",
        layout.channel_bytes == 1 ? '|' : '<', shape.format->is_float() ? 'f' : integer_kind,
        layout.channel_bytes, shape.size.height, shape.size.width, layout.channels);
    // 118 bytes of dictionary bring the header to 128, a multiple of 64 as the format asks.
    return std::string("\x93NUMPY\1\0\x76\0", 10) + fmt::format("{:117}\n", dictionary);
}

}  // namespace texscope
