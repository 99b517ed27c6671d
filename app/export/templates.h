// The files of assets/export, and how their blanks are filled.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace texscope {

struct Blanks {
    /// For the lines between `@if name`, `@else` and `@end`, which nest.
    std::map<std::string, bool, std::less<>> conditions;
    /// For `@NAME@`. One that is a whole line stands for whole lines, or for none.
    std::map<std::string, std::string, std::less<>> values;
};

/// Values are never searched for further blanks, so a user's text stays text.
std::string fill_template(std::string_view name, const Blanks& blanks);

}  // namespace texscope
