// Test patterns. Each is a pure function of its shape, so that runs can be repeated.
#pragma once

#include "core/image/image.h"
#include "core/text.h"

namespace texscope {

enum class Pattern { uv_grid, checker, zone_plate, gradient, noise, impulse, spots, phantom, zero };

template <>
struct Names<Pattern> {
    static constexpr std::string_view what = "pattern";
    static constexpr std::array<std::string_view, 9> names{"uv-grid",  "checker", "zone-plate",
                                                           "gradient", "noise",   "impulse",
                                                           "spots",    "phantom", "zero"};
};

std::optional<Pattern> find_pattern(std::string_view name);
Image make_pattern(Pattern pattern, const Shape& shape);

}  // namespace texscope
