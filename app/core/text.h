// Small text helpers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry.h"

namespace texscope {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
/// Keeps empty pieces. The views point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}
/// Whether `word` is one of the space-separated `words`.
bool is_one_of(std::string_view word, std::string_view words);

/// The whole of `text` as a number, in any locale. Takes `nan`, `inf`, hexadecimal and `1.5f`.
std::optional<double> parse_number(std::string_view text);
/// `640x480`. Throws UsageError naming `what`.
Size parse_size(std::string_view text, std::string_view what);
/// The same, or `64x64x32`, or one number with `lone_height` as the height. The depth is 0 if there
/// is none.
Dim3 parse_sides(std::string_view text, std::string_view what, std::optional<int> lone_height = {});
std::string to_string(Size size);
/// "16x16", or with a depth above 1 "8x8x4".
std::string to_string(Dim3 sides);

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t count);
/// "1 texel", "1,200 texels".
std::string count_of(std::uint64_t count, std::string_view noun);
/// Escapes control characters, so that untrusted text cannot control a terminal, and replaces bytes
/// that are not UTF-8.
std::string printable(std::string_view text);

/// The first `count` characters. Bytes that are not UTF-8 are replaced.
std::string first_characters(std::string_view text, std::size_t count);

/// The position of `name` in `names`, in any case. Throws UsageError listing the valid names.
std::size_t index_of_name(std::span<const std::string_view> names, std::string_view name,
                          std::string_view what);

/// Specialise with `what` and `names`, in the enumeration's order, for name_of and parse_name.
template <class Enum>
struct Names;

template <class Enum>
std::string_view name_of(Enum value) {
    return Names<Enum>::names.at(static_cast<std::size_t>(value));
}

template <class Enum>
Enum parse_name(std::string_view name) {
    return static_cast<Enum>(index_of_name(Names<Enum>::names, name, Names<Enum>::what));
}

}  // namespace texscope
