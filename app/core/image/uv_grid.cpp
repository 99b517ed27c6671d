#include "core/image/uv_grid.h"

#include <cmath>
#include <string_view>

namespace texscope {
namespace {

constexpr int cells = 8;

// Glyphs are polylines on a grid 4 wide and 8 high: two digits a point, a space between lines.
constexpr std::string_view letters[cells] = {"082048 1636",          "3404003041433445473808 0408",
                                             "4130100107183847",     "00204246280800",
                                             "40000848 0434",        "400008 0434",
                                             "41301001071838474424", "0008 4048 0444"};
constexpr std::string_view digits[cells] = {"122028 1848",
                                            "01103041430848",
                                            "011030414334 24344547381807",
                                            "38300646",
                                            "400004334447381807",
                                            "4130100107183847453404",
                                            "004018",
                                            "14030110304143341405071838474534"};
constexpr std::string_view arrow = "0484 518457";

float segment_distance(float x, float y, std::string_view ends) {
    const auto at = [&](int i) { return static_cast<float>(ends[i] - '0'); };
    const float dx = at(2) - at(0);
    const float dy = at(3) - at(1);
    x -= at(0);
    y -= at(1);
    const float along = std::clamp((x * dx + y * dy) / (dx * dx + dy * dy), 0.0F, 1.0F);
    return std::sqrt((x - along * dx) * (x - along * dx) + (y - along * dy) * (y - along * dy));
}

float glyph_distance(std::string_view glyph, float x, float y) {
    float nearest = 100;
    if (x < -2 || x > 10 || y < -2 || y > 10) return nearest;
    for (std::size_t i = 0; i + 4 <= glyph.size(); i += 2) {
        if (glyph[i + 2] == ' ') {
            ++i;
        } else {
            nearest = std::min(nearest, segment_distance(x, y, glyph.substr(i, 4)));
        }
    }
    return nearest;
}

Color mix(const Color& a, const Color& b, float share) {
    share = std::clamp(share, 0.0F, 1.0F);
    return {a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share,
            a[2] + (b[2] - a[2]) * share, 1};
}

/// Each corner has a colour of its own, so that any flip or turn shows.
Color corner_blend(float u, float v) {
    const Color top = mix({0.20F, 0.24F, 0.86F, 1}, {0.98F, 0.22F, 0.45F, 1}, u);
    const Color bottom = mix({0.00F, 0.78F, 0.70F, 1}, {1.00F, 0.78F, 0.16F, 1}, u);
    return mix(top, bottom, v);
}

}  // namespace

Color uv_grid_color(Point at, Size size) {
    const float u = (static_cast<float>(at.x) + 0.5F) / static_cast<float>(size.width);
    const float v = (static_cast<float>(at.y) + 0.5F) / static_cast<float>(size.height);
    const int column = static_cast<int>(u * cells);
    const int row = static_cast<int>(v * cells);
    const bool dark = (column + row) % 2 == 1;
    const Color ink{1, 1, 1, 1};
    const Color ground = mix(corner_blend(u, v), {0.04F, 0.05F, 0.12F, 1}, dark ? 0.5F : 0.04F);

    // Glyph units stay square whatever the cell's proportions; a cell is 24 of them across.
    const float texels_per_unit =
        static_cast<float>(std::min(size.width, size.height)) / cells / 24;
    if (texels_per_unit < 0.5F) return ground;
    const auto from_centre = [&](float unit, int cell, int side) {
        return (unit - (static_cast<float>(cell) + 0.5F) / cells) * static_cast<float>(side) /
               texels_per_unit;
    };
    const float x = from_centre(u, column, size.width);
    const float y = from_centre(v, row, size.height);
    float distance = std::min(glyph_distance(letters[column], x + 5.4F, y + 4),
                              glyph_distance(digits[row], x - 1.4F, y + 4));
    if (column == 1 && row == 0) distance = glyph_distance(arrow, x / 1.6F + 4, y / 1.6F + 4);
    if (column == 0 && row == 1) distance = glyph_distance(arrow, y / 1.6F + 4, x / 1.6F + 4);
    return mix(ground, ink, ((0.55F - distance) * texels_per_unit + 0.5F) * (dark ? 0.85F : 1));
}

}  // namespace texscope
