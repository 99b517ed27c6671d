#include "core/image/value_text.h"

#include <fmt/format.h>

#include <cmath>

namespace texscope {

std::string bits_text(TexelLayout layout, u32 bits) {
    return fmt::format("{:0{}x}", bits, 2 * layout.channel_bytes);
}

std::string value_text(TexelLayout layout, u32 bits, int digits) {
    const double value = channel_value(layout, bits);
    if (layout.numeric == Numeric::uint || layout.numeric == Numeric::sint) {
        return std::to_string(static_cast<i64>(value));
    }
    if (std::isnan(value)) return "NaN";
    if (digits > 0) return fmt::format("{:.{}g}", value, digits);
    return fmt::format("{}", static_cast<float>(value));
}

TexelLayout fetched_layout(TexelLayout layout, ReadMode read_mode) {
    if (fetches_floats(layout, read_mode)) return {Numeric::floating, layout.channels, 4};
    return {layout.is_signed_integer() ? Numeric::sint : Numeric::uint, layout.channels, 4};
}

std::string texel_bits_text(TexelLayout layout, const Words& words) {
    std::string text = bits_text(layout, words.word[0]);
    for (int c = 1; c < layout.channels; ++c) text += " " + bits_text(layout, words.word[c]);
    return text;
}

std::string texel_value_text(TexelLayout layout, const Words& words, int digits) {
    std::string text = value_text(layout, words.word[0], digits);
    for (int c = 1; c < layout.channels; ++c)
        text += " " + value_text(layout, words.word[c], digits);
    return text;
}

}  // namespace texscope
