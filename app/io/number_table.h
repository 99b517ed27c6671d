// Numbers in text, as people, programs and spreadsheets write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texscope {

/// What the reader knows of the numbers' use. It settles whether `1,5` is one number or two.
struct NumberUse {
    std::string origin;  // for messages: a path, or "the value of gain"
    /// A value on the command line: a comma separates unless a tab or a semicolon does, and there
    /// is no header.
    bool is_typed = false;
    bool are_whole = false;
    std::optional<std::size_t> count;
};

/// Row by row. Comments, a title, a header and empty rows are passed over. Throws UsageError with
/// the line and the fix for text that is no number, or that can be read in two ways.
std::vector<double> read_number_table(std::string_view text, const NumberUse& use);

}  // namespace texscope
