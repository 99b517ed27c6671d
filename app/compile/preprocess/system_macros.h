// Picks the system's macros that a file's conditions depend on.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace texscope {

class SystemMacros {
  public:
    /// Takes a `#define` or `#undef` line of the preprocessor's -dD, which must outlive this
    /// object. `origin` is the system header that brought it; null for the user's own files.
    void add(std::string_view line, const std::string* origin);
    /// The lines that the `tested` names depend on, by their origin.
    std::map<std::string, std::string> needed_for(const std::set<std::string>& tested) const;

  private:
    struct Line {
        std::string_view text;
        std::string_view name;
        const std::string* origin;
    };

    std::vector<Line> lines_;
    std::multimap<std::string_view, std::string_view> bodies_;
};

}  // namespace texscope
