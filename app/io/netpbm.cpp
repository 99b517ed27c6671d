#include "io/netpbm.h"

#include <cmath>
#include <cstring>

#include "io/picture_builder.h"

namespace texscope {
namespace {

constexpr std::string_view blanks = " \t\r\n";

/// Skips blanks and comments, and takes one number off the front of `rest`.
double take_number(std::string_view& rest, std::string_view what) {
    for (;;) {
        rest.remove_prefix(std::min(rest.find_first_not_of(blanks), rest.size()));
        if (!rest.starts_with('#')) break;
        rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
    }
    if (rest.empty()) throw FileError(fmt::format("the file is truncated before its {}", what));
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n#"));
    const std::optional<double> number = parse_number(word);
    if (!number || !(std::abs(*number) < 1e18)) {
        throw FileError(
            fmt::format("its {} is '{}', not a number", what, printable(word.substr(0, 20))));
    }
    rest.remove_prefix(word.size());
    return *number;
}

/// Past the line's end.
std::string_view after_comment(std::string_view rest) {
    return rest.substr(std::min(rest.find_first_of("\r\n"), rest.size() - 1) + 1);
}

/// Where the samples start if comments follow the header's last number. A sample can look like a
/// blank or a `#`, so this is believed only if it leaves exactly the bytes that are needed.
std::optional<std::string_view> samples_after_comments(std::string_view rest, std::size_t needed) {
    bool has_comment = false;
    while (rest.size() > needed && (rest[0] == '#' || contains(blanks, rest.substr(0, 1)))) {
        has_comment = has_comment || rest[0] == '#';
        rest = rest[0] == '#' ? after_comment(rest) : rest.substr(1);
    }
    return has_comment && rest.size() == needed ? std::optional(rest) : std::nullopt;
}

/// One blank ends the header, or the end of a comment's line. A header written in text mode on
/// Windows ends with two.
std::string_view samples_after_header(std::string_view rest, std::size_t needed) {
    if (const auto samples = samples_after_comments(rest, needed)) return *samples;
    if (rest.starts_with('#'))
        rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
    rest.remove_prefix(std::min<std::size_t>(
        rest.starts_with("\r\n") && rest.size() >= needed + 2 ? 2 : 1, rest.size()));
    require_bytes(rest.size(), needed);
    return rest;
}

Picture read_floats(std::string_view rest, int channels, i64 width, i64 height) {
    const bool big_endian = take_number(rest, "scale") > 0;
    const Shape shape = checked_shape(format_with(Numeric::floating, channels, 4), width, height);
    const char* in = samples_after_header(rest, shape.size.area() * channels * 4).data();
    Picture picture = blank_picture(shape, channels, true);
    for (int y = shape.size.height - 1; y >= 0; --y) {  // PFM stores the bottom row first
        for (int x = 0; x < shape.size.width; ++x) {
            u8* out = picture.image.texel({x, y});
            for (int c = 0; c < channels; ++c, in += 4, out += 4) {
                std::memcpy(out, in, 4);
                if (big_endian) std::reverse(out, out + 4);
            }
        }
    }
    return picture;
}

Picture read_integers(std::string_view rest, int channels, i64 width, i64 height, bool plain) {
    const double maximum = take_number(rest, "maximum value");
    if (maximum < 1 || maximum > 65535)
        throw FileError(fmt::format("its maximum value is {}, not 1 to 65535", maximum));
    const int sample_bytes = maximum > 255 ? 2 : 1;
    const Shape shape =
        checked_shape(format_with(Numeric::unorm, channels, sample_bytes), width, height);
    rest = samples_after_header(rest, shape.size.area() * channels * (plain ? 1 : sample_bytes));
    Picture picture = blank_picture(shape, channels, true);
    // As in PNG, samples of 1 to 4 bits are scaled; deeper ones, such as a camera's 12, are kept.
    const double full = sample_bytes == 1 ? 255 : 65535;
    const bool scaled = maximum <= 15;
    if (maximum != full) {
        picture.notes.push_back(fmt::format("its maximum value is {}; samples are {}", maximum,
                                            scaled ? "scaled to 255" : "kept as stored"));
    }
    for (int y = 0; y < shape.size.height; ++y) {
        for (int x = 0; x < shape.size.width; ++x) {
            for (int c = 0; c < channels; ++c) {
                double sample = plain ? take_number(rest, "last sample") : 0;
                for (int i = 0; !plain && i < sample_bytes; ++i, rest.remove_prefix(1)) {
                    sample = sample * 256 + static_cast<u8>(rest[0]);
                }
                picture.image.set_value({x, y}, c, sample / (scaled ? maximum : full));
            }
        }
    }
    if (looks_like_netpbm(trim(rest)))
        picture.notes.emplace_back("it holds several images: read the first");
    return picture;
}

}  // namespace

bool looks_like_netpbm(std::string_view bytes) {
    return bytes.size() > 2 && is_one_of(bytes.substr(0, 2), "P2 P3 P5 P6 Pf PF") &&
           (bytes[2] == '#' || blanks.find(bytes[2]) != std::string_view::npos);
}

Picture read_netpbm(std::string_view bytes) {
    const char type = bytes[1];
    std::string_view rest = bytes.substr(2);
    const auto width = static_cast<i64>(take_number(rest, "width"));
    const auto height = static_cast<i64>(take_number(rest, "height"));
    const int channels = type == '3' || type == '6' || type == 'F' ? 3 : 1;
    if (type == 'f' || type == 'F') return read_floats(rest, channels, width, height);
    return read_integers(rest, channels, width, height, type < '4');
}

}  // namespace texscope
