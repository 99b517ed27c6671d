#include "export/literals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace texscope {
namespace {

constexpr std::size_t numbers_per_line = 8;
constexpr std::size_t last_column = 97;
constexpr std::size_t longest_identifier = 64;  // some become file names

template <class Real>
std::string real_literal(Real value, std::string_view suffix) {
    const std::string sign = std::signbit(value) ? "-" : "";
    if (std::isnan(value)) return sign + "NAN";
    if (std::isinf(value)) return sign + "INFINITY";
    // The shortest digits that read back as the same bits.
    std::string digits = fmt::format("{}", value);
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    return digits.append(suffix);
}

std::string channel_literal(TexelLayout element, const u8* bytes) {
    u64 bits = 0;
    std::memcpy(&bits, bytes, element.channel_bytes);
    const bool wide = element.channel_bytes == 8;
    if (element.numeric == Numeric::floating) {
        if (wide) return real_literal(bits_as<double>(bits), "");
        if (element.channel_bytes == 4)
            return float_literal(bits_as<float>(static_cast<u32>(bits)));
        return fmt::format("{:#06x}", bits);
    }
    if (!element.is_signed_integer()) return fmt::format("{}{}", bits, wide ? "u" : "");
    const i64 value =
        wide ? static_cast<i64>(bits) : sign_extend(static_cast<u32>(bits), element.channel_bytes);
    return value == std::numeric_limits<i64>::min() ? "INT64_MIN" : fmt::format("{}", value);
}

}  // namespace

std::string string_literal(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
        quoted += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<u8>(c));
    }
    return quoted + '"';
}

std::string upper_case(std::string_view text) {
    std::string upper(text);
    for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return upper;
}

std::string fresh_identifier(std::string_view name, std::set<std::string>& taken) {
    std::string identifier;
    for (const char c : name.substr(0, longest_identifier)) {
        const bool plain =
            (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        if (c != ']') identifier += plain ? c : '_';
    }
    if (identifier.empty() || identifier[0] <= '9') identifier.insert(0, "item");
    std::string fresh = identifier;
    for (int number = 2; !taken.insert(fresh).second; ++number)
        fresh = fmt::format("{}_{}", identifier, number);
    return fresh;
}

std::string wrapped_list(std::span<const std::string> items, std::size_t indent) {
    std::string text;
    std::size_t column = indent;
    for (const std::string& item : items) {
        if (!text.empty()) {
            const bool wraps = column + item.size() > last_column;
            text += wraps ? ",\n" + std::string(indent, ' ') : ", ";
            column = wraps ? indent : column;
        }
        text += item;
        column += item.size() + 2;
    }
    return text;
}

std::string channel_type(TexelLayout element) {
    if (element.numeric == Numeric::floating && element.channel_bytes > 2)
        return element.channel_bytes == 4 ? "float" : "double";
    return fmt::format("{}int{}_t", element.is_signed_integer() ? "" : "u",
                       8 * element.channel_bytes);
}

std::string definition(TexelLayout element, std::string_view name, std::span<const u8> bytes,
                       bool always_array) {
    const std::size_t count = bytes.size() / element.channel_bytes;
    if (count == 1 && !always_array) {
        return fmt::format("{} {} = {};", channel_type(element), name,
                           channel_literal(element, bytes.data()));
    }
    std::string list;
    const bool all_zero = std::all_of(bytes.begin(), bytes.end(), [](u8 b) { return b == 0; });
    for (std::size_t i = 0; i < count && !all_zero; ++i) {
        if (i > 0) list += i % numbers_per_line == 0 ? ",\n        " : ", ";
        list += channel_literal(element, &bytes[i * element.channel_bytes]);
    }
    return fmt::format("{} {}[{}] = {{{}}};", channel_type(element), name, count, list);
}

std::string float_literal(float value) { return real_literal(value, "f"); }

}  // namespace texscope
