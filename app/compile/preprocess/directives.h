// The preprocessor's lines in a file as it was written, those of every branch.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace texscope {

struct Directive {
    std::string name;  // `ifdef`, `include`, ...
    std::string rest;  // without comments, and with continued lines joined
    int line = 0;
    int last_line = 0;
    /// Whether there is code between the previous directive and this one.
    bool follows_code = false;

    bool is_condition() const { return name.starts_with("if") || name.starts_with("elif"); }
};

/// Blanks take their place, so that every position and line stays.
std::string without_comments(std::string_view source);
std::vector<Directive> read_directives(std::string_view source);

/// The views point into `text`.
std::vector<std::string_view> identifiers_in(std::string_view text);
/// The name between the first quotes or angle brackets; empty if there are none.
std::string header_name_in(std::string_view text);

}  // namespace texscope
