// The orientation-marked grid: cells A1 (top left) to H8, and an arrow along each axis.
#pragma once

#include <array>

#include "core/geometry.h"

namespace texscope {

using Color = std::array<float, 4>;

Color uv_grid_color(Point at, Size size);

}  // namespace texscope
