// Points and commas in a written number: either may mark the decimals or group the thousands.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace texscope {

enum class NumberMarks {
    none,
    decimal_point,  // 0.25, 1,234.5, 1,234,567
    decimal_comma,  // 0,25, 1.234,5, 1.234.567
    unclear_point,  // 1.234
    unclear_comma,  // 1,234
    invalid,        // 1,2,3: not a single number
};

NumberMarks marks_of(std::string_view word);

/// Rewrites the word in the form that parse_number accepts. Returns nullopt if its points and
/// commas do not fit `decimal_mark`.
std::optional<std::string> with_decimal_point(std::string_view word, char decimal_mark);

}  // namespace texscope
