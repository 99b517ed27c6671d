#include "io/number_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/number_marks.h"
#include "core/portable.h"
#include "core/text.h"

namespace texscope {
namespace {

struct TextRow {
    int line = 0;
    std::string text;
};

struct Cell {
    int line = 0;
    std::string text;
};

constexpr std::string_view spreadsheet_errors =
    "#div/0! #n/a #name? #null! #num! #ref! #value! n/a na null none";

/// Splits at any of `separators`, and drops empty words.
std::vector<std::string> words_of(std::string text, std::string_view separators) {
    std::replace_if(
        text.begin(), text.end(),
        [&](char c) {
            return contains(separators, {&c, 1});
        },
        '\n');
    std::vector<std::string> words;
    for (const std::string_view word : split(text, '\n')) {
        if (!trim(word).empty()) words.emplace_back(trim(word));
    }
    return words;
}

std::vector<std::string> all_words(const std::string& text) {
    return words_of(text, ",; \t\"[]{}");
}

std::optional<double> number_or_truth(std::string_view word) {
    const std::string lower = lower_case(word);
    return is_one_of(lower, "true false") ? std::optional<double>(lower == "true")
                                          : parse_number(word);
}

bool is_value(const std::string& word) {
    return number_or_truth(word) || is_one_of(lower_case(word), spreadsheet_errors);
}

/// The rows that are not empty once comments are removed.
std::vector<TextRow> rows_of(std::string_view text) {
    std::vector<TextRow> rows;
    for (int number = 1; std::string_view line : split(text, '\n')) {
        TextRow row{number++,
                    std::string(line.substr(0, std::min(line.find("# "), line.find("//"))))};
        // A C definition, as in `const float w[3] = {1, 2, 1};`, counts from brace to brace.
        if (const std::size_t equals = row.text.find("] ="); equals != std::string::npos)
            row.text.erase(0, equals + 3);
        if (trim(row.text).ends_with("};")) row.text.erase(row.text.rfind(';'));
        const std::vector<std::string> words = all_words(row.text);
        if (!words.empty() && (!words[0].starts_with('#') || is_value(words[0])))
            rows.push_back(std::move(row));
    }
    return rows;
}

/// A title or a row of column names, and not a row of values with a label or a slip in it.
bool is_heading(const TextRow& row) {
    const std::vector<std::string> words = all_words(row.text);
    const std::vector<std::string> cells = words_of(row.text, ",;\t\"");
    const bool has_name = std::any_of(words.begin(), words.end(), [](const std::string& word) {
        // A word with a digit is a name only if it starts like one, unlike $5 or a typeset minus.
        const bool has_digit = word.find_first_of("0123456789") != std::string::npos;
        return !is_value(word) && (has_digit ? std::isalpha(static_cast<u8>(word[0])) != 0
                                             : word.find_first_of("+-.") != 0);
    });
    const bool ends_in_values =
        words.size() > 2 && is_value(words.back()) && is_value(words[words.size() - 2]);
    return has_name && !is_value(words[0]) && !ends_in_values &&
           std::none_of(cells.begin(), cells.end(), is_value);
}

/// Splits outside quotes, drops the quotes and any brackets, and keeps empty cells.
std::vector<std::string> cells_of(std::string_view row, char separator) {
    std::vector<std::string> cells(1);
    bool is_quoted = false;
    for (const char c : row) {
        is_quoted = is_quoted != (c == '"');
        if (c == separator && !is_quoted) {
            cells.emplace_back();
        } else if (c != '"') {
            cells.back() += contains("[]{}", {&c, 1}) ? ' ' : c;
        }
    }
    for (std::string& cell : cells) cell = trim(cell);
    return cells;
}

/// As in `1 000,5`: up to three digits, and then groups of three.
bool has_blank_between_thousands(const std::string& cell) {
    const std::vector<std::string> groups =
        words_of(cell.substr(0, cell.find_first_of(".,")), " +-");
    const auto is_digits = [](const std::string& group) {
        return group.size() <= 3 && group.find_first_not_of("0123456789") == std::string::npos;
    };
    return groups.size() > 1 && is_digits(groups[0]) &&
           std::all_of(groups.begin() + 1, groups.end(), [&](const std::string& group) {
               return group.size() == 3 && is_digits(group);
           });
}

class TableReader {
  public:
    TableReader(std::string_view text, const NumberUse& use) : use_(use), rows_(rows_of(text)) {
        const auto data = std::find_if_not(rows_.begin(), rows_.end(), is_heading);
        // Text with no numbers below it stays a row, so that the error message quotes it.
        if (!use.is_typed && data != rows_.begin() && data != rows_.end()) {
            header_ = *std::prev(data);
            rows_.erase(rows_.begin(), data);
        }
    }

    std::vector<double> read() const {
        const char separator = find_separator();
        std::vector<Cell> cells;
        for (const TextRow& row : rows_) {
            for (const std::string& cell : cells_of(row.text, separator)) {
                if (separator != ' ' && has_blank_between_thousands(cell))
                    refuse({row.line, cell},
                           "may be one number or several; write thousands without a mark");
                // A comma beside a blank, or one of several in a word, only separates.
                for (const std::string& word : words_of(cell, " \t")) {
                    const bool is_number = marks_of(word) != NumberMarks::invalid;
                    for (const std::string& piece : words_of(word, is_number ? "" : ",;"))
                        cells.push_back({row.line, piece});
                }
            }
        }
        require_no_gaps(separator);
        const char decimal_mark = find_decimal_mark(cells);
        std::vector<double> numbers;
        for (const Cell& cell : cells) {
            const std::optional<std::string> plain = with_decimal_point(cell.text, decimal_mark);
            const std::optional<double> number = plain ? number_or_truth(*plain) : std::nullopt;
            if (!plain)
                refuse(cell,
                       "has another decimal mark than the other numbers; write all decimals with a "
                       "point");
            if (!number) refuse(cell, "is not a number");
            numbers.push_back(*number);
        }
        const bool is_one_column = numbers.size() == rows_.size();
        if (header_ && is_one_column && header_->line + 1 == rows_[0].line &&
            use_.count != numbers.size() && is_value(all_words(header_->text).back()))
            refuse({header_->line, header_->text},
                   "may be a title or a value; start a title with #, and write a value alone");
        return numbers;
    }

  private:
    [[noreturn]] void refuse(const Cell& cell, std::string_view why) const {
        throw UsageError(
            fmt::format("'{}' in {}{} {}", printable(first_characters(cell.text, 40)), use_.origin,
                        use_.is_typed ? "" : fmt::format(", line {},", cell.line), why));
    }

    bool separates(char mark) const {
        return std::any_of(rows_.begin(), rows_.end(), [&](const TextRow& row) {
            const std::vector<std::string> cells = cells_of(row.text, mark);
            return std::count(cells.begin(), cells.end(), "") + 1 < std::ssize(cells);
        });
    }

    char find_separator() const {
        // As in C: `{1,2},` and `1,<TAB>2`.
        const bool is_list = std::any_of(rows_.begin(), rows_.end(), [](const TextRow& row) {
            return row.text.find_first_of("[{") != std::string::npos || contains(row.text, ",\t") ||
                   contains(row.text, ", ") || trim(row.text).ends_with(',');
        });
        if (separates(';')) return ';';
        if (is_list) {
            require_like_commas();
            return ',';
        }
        if (separates('\t')) return '\t';
        if (use_.is_typed || use_.are_whole || (header_ && contains(header_->text, ",")))
            return ',';
        return commas_separate() ? ',' : ' ';
    }

    /// In `0,25, 0,5` the commas without a blank after them are most likely decimal ones.
    void require_like_commas() const {
        for (const TextRow& row : rows_) {
            if (use_.are_whole || row.text.find_first_of(".[{") != std::string::npos ||
                !contains(trim(row.text), ", "))
                continue;
            for (const std::string& word : words_of(row.text, " \t")) {
                if (words_of(word, ",").size() == 2)
                    refuse({row.line, word},
                           "may be one number with a decimal comma or two numbers; write decimals "
                           "with a point, and separate all numbers alike");
            }
        }
    }

    /// For rows whose only other separator is a blank.
    bool commas_separate() const {
        std::optional<Cell> pair;
        std::size_t words = 0;
        std::size_t pairs = 0;
        bool has_fraction = false;
        for (const TextRow& row : rows_) {
            for (const std::string& word : words_of(row.text, " \t;")) {
                const std::vector<std::string_view> parts = split(word, ',');
                ++words;
                if ((contains(word, ".") && parts.size() > 1) || contains(word, "\"") ||
                    parts.size() > 2 || marks_of(word) == NumberMarks::invalid)
                    return true;
                if (parts.size() == 1) continue;
                ++pairs;
                // Nobody writes the number 5 as 05.
                has_fraction = has_fraction || (parts[1].size() > 1 && parts[1][0] == '0');
                if (!pair) pair = {row.line, word};
            }
        }
        if (!pair) return false;
        if (use_.count == words + pairs) return true;
        if (has_fraction || pairs < words || use_.count == words) return false;
        // A table of open length has more than one number.
        if (!use_.count && words == 1) return true;
        refuse(*pair,
               "may be one number with a decimal comma or two numbers; write decimals with a "
               "point, or put a space after each comma between two numbers");
    }

    /// Passing over an empty cell would move every later number up by one. A column that is empty
    /// in every row moves none.
    void require_no_gaps(char separator) const {
        if (separator == ' ') return;
        std::vector<std::vector<std::string>> table;
        std::vector<bool> is_used;
        for (const TextRow& row : rows_) {
            const std::vector<std::string>& cells =
                table.emplace_back(cells_of(row.text, separator));
            is_used.resize(std::max(is_used.size(), cells.size()));
            for (std::size_t column = 0; column < cells.size(); ++column)
                is_used[column] = is_used[column] || !cells[column].empty();
        }
        const auto values_in = [](const std::vector<std::string>& cells) {
            return std::ssize(cells) - std::count(cells.begin(), cells.end(), "");
        };
        if (header_ && !is_used.empty() && is_used[0] &&
            cells_of(header_->text, separator)[0].empty())
            throw UsageError(
                fmt::format("the first column of {} has no name on line {}, and may be row "
                            "numbers; remove the column, or name it",
                            use_.origin, header_->line));
        // Tabs may only line the columns up.
        const bool has_all_values =
            table.size() == 1 && use_.count == static_cast<std::size_t>(values_in(table[0]));
        if (separator == '\t' && (table.size() > 1 || has_all_values) &&
            std::all_of(table.begin(), table.end(),
                        [&](const auto& cells) { return values_in(cells) == values_in(table[0]); }))
            return;
        // In a list, every row but the last ends with the separator.
        const bool is_list = separator != '\t' &&
                             std::all_of(table.begin(), table.end() - (table.empty() ? 0 : 1),
                                         [](const auto& cells) { return cells.back().empty(); });
        for (std::size_t row = 0; row < table.size(); ++row) {
            const std::vector<std::string>& cells = table[row];
            for (std::size_t column = 0; column < cells.size(); ++column) {
                const bool is_trailing =
                    std::all_of(cells.begin() + column, cells.end(),
                                [](const std::string& cell) { return cell.empty(); });
                const bool is_gap = is_trailing
                                        ? is_used[column] && !is_list && row + 1 < table.size()
                                        : is_used[column] || table.size() == 1;
                if (cells[column].empty() && is_gap)
                    throw UsageError(fmt::format(
                        "{} has an empty cell on line {}; fill it in, or remove its row or column",
                        use_.origin, rows_[row].line));
            }
        }
    }

    /// One unambiguous cell decides the decimal mark for the whole table.
    char find_decimal_mark(const std::vector<Cell>& cells) const {
        const auto first_with = [&](NumberMarks marks) {
            return std::find_if(cells.begin(), cells.end(),
                                [&](const Cell& cell) { return marks_of(cell.text) == marks; });
        };
        if (first_with(NumberMarks::decimal_point) != cells.end()) return '.';
        if (first_with(NumberMarks::decimal_comma) != cells.end()) return ',';
        if (const auto unclear = first_with(NumberMarks::unclear_comma); unclear != cells.end())
            refuse(*unclear,
                   "may have a decimal comma or a comma between thousands; write decimals with a "
                   "point, and thousands without a mark");
        return '.';
    }

    const NumberUse& use_;
    std::vector<TextRow> rows_;
    std::optional<TextRow> header_;
};

}  // namespace

std::vector<double> read_number_table(std::string_view text, const NumberUse& use) {
    return TableReader(text, use).read();
}

}  // namespace texscope
