#include "io/npy.h"

#include <cmath>
#include <cstring>

#include "core/image/npy_header.h"
#include "core/limits.h"
#include "io/number_array.h"
#include "io/picture_builder.h"

namespace texscope {
namespace {

/// What follows `'key':` in the header's Python dictionary.
std::string_view field(std::string_view header, std::string_view key) {
    const std::size_t at = header.find(key);
    const std::size_t colon = at == std::string_view::npos ? at : header.find(':', at);
    if (colon == std::string_view::npos)
        throw FileError(fmt::format("its .npy header has no '{}'", key));
    return trim(header.substr(colon + 1));
}

void read_type(std::string_view text, NumberArray& array) {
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

void read_axes(std::string_view header, NumberArray& array) {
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
        NumberAxis& axis = array.axes[fortran_order ? i : array.axes.size() - 1 - i];
        if (static_cast<std::size_t>(axis.length) > limits::image_file_bytes / stride) {
            throw FileError(fmt::format("the array is too large: the limit is {} MiB",
                                        limits::texture_bytes >> 20));
        }
        axis.stride = stride;
        stride *= axis.length;
    }
    require_bytes(array.data.size(), stride);
}

NumberArray parse(std::string_view bytes) {
    if (bytes.size() < 12) throw FileError("the file is truncated inside its .npy header");
    if (bytes[6] < 1 || bytes[6] > 3)
        throw FileError(fmt::format("it is .npy version {}, and 1 to 3 are known", int{bytes[6]}));
    const std::size_t length_bytes = bytes[6] == 1 ? 2 : 4;
    u32 length = 0;
    std::memcpy(&length, &bytes[8], length_bytes);
    bytes.remove_prefix(8 + length_bytes);
    if (bytes.size() < length) throw FileError("the file is truncated inside its .npy header");
    NumberArray array;
    array.data = bytes.substr(length);
    read_type(field(bytes.substr(0, length), "descr"), array);
    read_axes(bytes.substr(0, length), array);
    return array;
}

/// Slices, rows, columns and channels.
std::vector<NumberAxis> texture_axes(const NumberArray& array, bool prefers_slices,
                                     Geometry& geometry, std::string& note) {
    constexpr i64 most_channels = 4;
    std::vector<NumberAxis> axes = array.axes;
    while (axes.size() > 3 && axes[0].length == 1) axes.erase(axes.begin());
    while (axes.size() < 2) axes.insert(axes.begin(), NumberAxis{});
    const auto has_channels = [&](std::size_t axis) { return axes[axis].length <= most_channels; };
    if (axes.size() == 2) return {{}, axes[0], axes[1], {}};
    if (axes.size() == 3 && has_channels(2)) return {{}, axes[0], axes[1], axes[2]};
    if (axes.size() == 3 && has_channels(0) && !prefers_slices) {
        note = "read as (channels, height, width)";
        return {{}, axes[1], axes[2], axes[0]};
    }
    geometry = Geometry::volume;
    if (axes.size() == 3) return {axes[0], axes[1], axes[2], {}};
    if (axes.size() == 4 && has_channels(3)) return axes;
    if (axes.size() == 4 && has_channels(0) && !has_channels(1)) {
        note = "read as (channels, depth, height, width)";
        return {axes[1], axes[2], axes[3], axes[0]};
    }
    if (axes.size() == 4 && has_channels(1) && !has_channels(0)) {
        note = "read as (layers, channels, height, width)";
        geometry = Geometry::planes;
        return {axes[0], axes[2], axes[3], axes[1]};
    }
    std::vector<i64> lengths;
    for (const NumberAxis& axis : array.axes) lengths.push_back(axis.length);
    throw FileError(
        fmt::format("its shape ({}) is ambiguous; save it as (height, width), (depth, height, "
                    "width), or either with up to 4 channels last",
                    fmt::join(lengths, ", ")));
}

}  // namespace

Picture read_npy(std::string_view bytes, bool prefers_slices) {
    NumberArray array = parse(bytes);
    Geometry geometry = Geometry::plane;
    std::string note;
    array.axes = texture_axes(array, prefers_slices, geometry, note);
    Picture picture = picture_of(array, geometry);
    if (!note.empty()) picture.notes.insert(picture.notes.begin(), note);
    return picture;
}

std::vector<double> read_npy_numbers(std::string_view bytes) {
    const NumberArray array = parse(bytes);
    std::size_t count = 1;
    for (const NumberAxis& axis : array.axes) count *= axis.length;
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
    std::vector<u64> axes{static_cast<u64>(shape.size.height), static_cast<u64>(shape.size.width),
                          layout.channels};
    if (shape.depth > 1) axes.insert(axes.begin(), shape.depth);
    return npy_header(layout, axes);
}

}  // namespace texscope
