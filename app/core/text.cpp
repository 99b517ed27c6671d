#include "core/text.h"

#include <fmt/format.h>
#include <utf8cpp/utf8.h>

#include <charconv>
#include <cmath>

#include "core/error.h"

namespace texscope {

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::string_view trim(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
        pieces.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    pieces.push_back(text);
    return pieces;
}

bool is_one_of(std::string_view word, std::string_view words) {
    if (word.empty()) return false;
    for (std::size_t at = 0; (at = words.find(word, at)) != std::string_view::npos; ++at) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
            return true;
        }
    }
    return false;
}

std::optional<double> parse_number(std::string_view text) {
    text = trim(text);
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    if (hexadecimal) text.remove_prefix(2);
    if (text.starts_with('-')) return std::nullopt;
    double value = 0;
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(
        text.data(), end, value, hexadecimal ? std::chars_format::hex : std::chars_format::general);
    const std::string_view suffix(parsed.ptr, end);
    if (parsed.ec != std::errc() || !(suffix.empty() || is_one_of(suffix, "f F u U"))) return {};
    return negative ? -value : value;
}

Dim3 parse_sides(std::string_view text, std::string_view what, std::optional<int> lone_height) {
    const std::string lower = lower_case(text);
    std::vector<std::uint32_t> sides;
    for (const std::string_view piece : split(lower, 'x')) {
        const double side = parse_number(piece).value_or(0);
        sides.push_back(side >= 1 && side <= 1e9 && side == std::floor(side)
                            ? static_cast<std::uint32_t>(side)
                            : 0);
    }
    if (sides.size() == 1 && lone_height) sides.push_back(*lone_height);
    if (sides.size() < 2 || sides.size() > 3 || std::count(sides.begin(), sides.end(), 0) > 0) {
        throw UsageError(
            fmt::format("{} must be {} positive whole numbers, such as 64x32, not '{}'", what,
                        sides.size() > 2 ? "two or three" : "two", text));
    }
    return {sides[0], sides[1], sides.size() > 2 ? sides[2] : 0};
}

Size parse_size(std::string_view text, std::string_view what) {
    const Dim3 sides = parse_sides(text, what);
    if (sides.z > 0)
        throw UsageError(fmt::format("{} has no depth, so it cannot be '{}'", what, text));
    return {static_cast<int>(sides.x), static_cast<int>(sides.y)};
}

std::string to_string(Size size) { return fmt::format("{}x{}", size.width, size.height); }

std::string to_string(Dim3 sides) {
    return fmt::format("{}x{}{}", sides.x, sides.y, sides.z > 1 ? fmt::format("x{}", sides.z) : "");
}

std::string with_commas(std::uint64_t count) {
    std::string digits = std::to_string(count);
    for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
    return digits;
}

std::string count_of(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
    const std::string valid = utf8::replace_invalid(text);
    std::string safe;
    for (auto at = valid.begin(); at != valid.end();) {
        const char32_t code = utf8::unchecked::next(at);
        // Terminals also interpret U+0080 to U+009F as control codes.
        if ((code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code <= 0x9f)) {
            safe += fmt::format("\\x{:02x}", static_cast<int>(code));
        } else {
            utf8::append(code, safe);
        }
    }
    return safe;
}

std::string first_characters(std::string_view text, std::size_t count) {
    return utf8::utf32to8(utf8::utf8to32(utf8::replace_invalid(text)).substr(0, count));
}

std::size_t index_of_name(std::span<const std::string_view> names, std::string_view name,
                          std::string_view what) {
    const auto found = std::find(names.begin(), names.end(), lower_case(trim(name)));
    if (found == names.end()) {
        throw UsageError(fmt::format("unknown {} '{}'; choose from {}", what, printable(name),
                                     fmt::join(names, ", ")));
    }
    return found - names.begin();
}

}  // namespace texscope
