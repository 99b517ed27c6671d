#include "core/number_marks.h"

#include <algorithm>
#include <vector>

#include "core/text.h"

namespace texscope {
namespace {

bool is_digits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool groups_thousands(std::string_view whole, char mark) {
    if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
    const std::vector<std::string_view> groups = split(whole, mark);
    return is_digits(groups[0]) && groups[0].size() <= 3 && groups[0][0] != '0' &&
           std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) {
               return group.size() == 3 && is_digits(group);
           });
}

}  // namespace

std::optional<std::string> with_decimal_point(std::string_view word, char decimal_mark) {
    const char group_mark = decimal_mark == '.' ? ',' : '.';
    const std::size_t mark = std::min(word.find(decimal_mark), word.size());
    std::string whole(word.substr(0, mark));
    const std::string_view fraction = word.substr(std::min(mark + 1, word.size()));
    const bool is_grouped = whole.find(group_mark) != std::string::npos;
    if (fraction.find_first_of(".,") != std::string_view::npos ||
        (is_grouped && !groups_thousands(whole, group_mark)))
        return std::nullopt;
    // Unlike a point, a comma marks decimals only between two digits.
    if (decimal_mark == ',' && mark < word.size() &&
        (mark == 0 || !is_digits(word.substr(mark - 1, 1)) || !is_digits(fraction.substr(0, 1))))
        return std::nullopt;
    std::erase(whole, group_mark);
    return mark < word.size() ? whole + '.' + std::string(fraction) : whole;
}

NumberMarks marks_of(std::string_view word) {
    if (word.find_first_of(".,") == std::string_view::npos) return NumberMarks::none;
    const bool suits_point = with_decimal_point(word, '.').has_value();
    const bool suits_comma = with_decimal_point(word, ',').has_value();
    if (suits_point && suits_comma)
        return contains(word, ",") ? NumberMarks::unclear_comma : NumberMarks::unclear_point;
    if (suits_point) return NumberMarks::decimal_point;
    return suits_comma ? NumberMarks::decimal_comma : NumberMarks::invalid;
}

}  // namespace texscope
