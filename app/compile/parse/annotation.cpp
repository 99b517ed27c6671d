#include "compile/parse/annotation.h"

#include "core/number_marks.h"
#include "core/text.h"

namespace texscope {
namespace {

bool take(std::string_view& rest, std::string_view prefix) {
    if (!lower_case(trim(rest)).starts_with(prefix)) return false;
    rest = trim(rest).substr(prefix.size());
    return true;
}

class AnnotationReader {
  public:
    AnnotationReader(std::size_t count, bool are_whole) : count_(count), are_whole_(are_whole) {}

    bool take_range(std::string_view& text) {
        std::string_view rest = text;
        if (take(rest, "range")) take(rest, ":");
        const bool bracketed = take(rest, "[");
        // In `[0,4]` the comma separates the bounds; it is not a decimal comma.
        const std::string_view inside = rest.substr(0, rest.find(']'));
        const bool with_commas =
            !bracketed || contains(inside, ";") || contains(inside, ", ") || contains(inside, "..");
        const std::optional<double> low = take_number(rest, with_commas);
        if (!low || !(take(rest, "..") || take(rest, "to") ||
                      (bracketed && (take(rest, ",") || take(rest, ";")))))
            return false;
        const std::optional<double> high = take_number(rest, with_commas);
        if (!high || !(*low < *high) || (bracketed && !take(rest, "]"))) return false;
        annotation.range = {*low, *high};
        text = rest;
        return true;
    }

    bool take_preset(std::string_view& text) {
        std::string_view rest = text;
        const bool named = take(rest, "default");
        if (named) take(rest, ":");
        if (!take(rest, "=") && !named) return false;
        const std::string_view list =
            trim(rest.substr(0, rest.find_first_not_of("0123456789+-.,; \t")));
        const std::string_view inner = list.substr(0, list.find_last_of("0123456789"));
        const bool with_commas =
            count_ == 1 || contains(inner, ";") || (contains(inner, ", ") && !contains(inner, "."));
        unclear_.clear();
        while (const std::optional<double> number = take_number(rest, with_commas)) {
            annotation.preset.push_back(*number);
            text = rest;
            if (!take(rest, ",") && !(count_ > 1 && take(rest, ";"))) break;
        }
        // `0,5` for a float3 is ambiguous: 0.5 for all components, or 0 and 5 for the first two.
        const std::size_t given = annotation.preset.size();
        if (!with_commas && !are_whole_ && given > 1 && given != count_ &&
            (given == 2 || given > count_) && !contains(inner, "."))
            unclear_ = list;
        // Such as `= 1/2`.
        if (given == 0 && list.find_first_of("0123456789") != std::string_view::npos &&
            rest.substr(rest.find(list) + list.size()).starts_with('/'))
            unclear_ = trim(rest).substr(0, trim(rest).find(' '));
        annotation.unclear_number = unclear_;
        return given > 0;
    }

    Annotation annotation;

  private:
    /// With `with_commas`, a comma between two digits is part of the number.
    std::optional<double> take_number(std::string_view& rest, bool with_commas) {
        const std::string_view text = trim(rest);
        std::string_view word = text.substr(
            0,
            std::min(text.find_first_of(with_commas ? " \t;:])=" : " \t,;:])="), text.find("..")));
        if (const std::size_t last = word.rfind(',');
            last != std::string_view::npos && !parse_number(word.substr(last + 1)))
            word = word.substr(0, last);
        std::optional<double> number = is_one_of(word, "true false")
                                           ? std::optional<double>(word == "true")
                                           : parse_number(word);
        if (!number && contains(word, ",")) {
            const NumberMarks marks = marks_of(word);
            const bool is_decimal = marks == NumberMarks::decimal_comma;
            number = parse_number(with_decimal_point(word, is_decimal ? ',' : '.')
                                      .value_or(std::string(word.substr(0, word.find(',')))));
            const bool is_clear = marks == NumberMarks::decimal_point ||
                                  (are_whole_ ? marks == NumberMarks::unclear_comma : is_decimal);
            if (number && !is_clear) unclear_ = word;
        }
        if (number) rest = text.substr(word.size());
        return number;
    }

    std::size_t count_;
    bool are_whole_;
    std::string unclear_;
};

}  // namespace

Annotation parse_annotation(std::string_view source_line, std::size_t count, bool are_whole) {
    const std::size_t start = std::min(source_line.find("//"), source_line.rfind("/*"));
    if (start == std::string_view::npos) return {};
    std::string_view rest =
        source_line.substr(start + 2, source_line.find("*/", start + 2) - start - 2);
    rest.remove_prefix(std::min(rest.find_first_not_of("/*!<"), rest.size()));

    AnnotationReader reader(count, are_whole);
    Annotation& annotation = reader.annotation;
    for (bool first = true; !(rest = trim(rest)).empty(); first = false) {
        const bool after_range = !annotation.range && reader.take_range(rest);
        // In the middle of a description, `=` belongs to a formula and does not start a preset.
        const bool may_be_preset = first || after_range || !rest.starts_with('=');
        if ((annotation.preset.empty() && may_be_preset && reader.take_preset(rest)) ||
            after_range) {
            take(rest, ",");
            continue;
        }
        const std::string_view word =
            rest.substr(0, rest.starts_with('(') ? 1 : rest.find_first_of(" \t"));
        if (!annotation.description.empty() && !annotation.description.ends_with('('))
            annotation.description += ' ';
        annotation.description += word;
        rest.remove_prefix(word.size());
    }
    return annotation;
}

}  // namespace texscope
