// What a comment says about the parameter on its line:  float gain,  // 0..4 = 1.5  Brightens
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texscope {

struct Annotation {
    struct Range {
        double low, high;
    };
    std::optional<Range> range;  // `0..4`, `[0, 4]` or `range 0 to 4`
    std::vector<double> preset;  // `= 1.5` or `default 1.5`; several numbers take commas
    std::string description;
    /// A number in the comment that is ambiguous, or that the parameter's type cannot hold.
    std::string unclear_number;
};

/// The parameter holds `count` numbers, which tells whether `1,5` is one or two.
Annotation parse_annotation(std::string_view source_line, std::size_t count, bool are_whole);

}  // namespace texscope
