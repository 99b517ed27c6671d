// The files of assets/export, and how their blanks are filled.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace texscope {

struct Blanks {
    /// For the lines between `@if name` or `@if !name`, `@else` and `@end`, which nest.
    std::map<std::string, bool, std::less<>> conditions;
    /// Values for `@NAME@`. A placeholder alone on its line is replaced by zero or more whole
    /// lines.
    std::map<std::string, std::string, std::less<>> values;
};

/// A line `@include file` stands for that template.
/// Substituted values are not scanned for placeholders, so the user's text is inserted verbatim.
std::string fill_template(std::string_view name, const Blanks& blanks);

}  // namespace texscope
