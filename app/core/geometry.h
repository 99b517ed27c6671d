// Positions and extents in texels. Row 0 is the top row.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace texscope {

struct Point {
    int x = 0;
    int y = 0;
    bool operator==(const Point&) const = default;
};

struct Size {
    int width = 0;
    int height = 0;
    bool operator==(const Size&) const = default;

    std::size_t area() const { return static_cast<std::size_t>(width) * height; }
    bool contains(Point p) const { return p.x >= 0 && p.y >= 0 && p.x < width && p.y < height; }
};

/// A grid's or a block's sides, or a position in one.
struct Dim3 {
    std::uint32_t x = 0;
    std::uint32_t y = 0;
    std::uint32_t z = 0;
    bool operator==(const Dim3&) const = default;

    std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
    /// The position of the `index`-th item, with x running fastest.
    Dim3 position_of(std::uint64_t index) const {
        return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
                static_cast<std::uint32_t>(index / x / y)};
    }
};

/// The position of the `index`-th item in rows of `width`.
constexpr Point point_at(std::int64_t index, int width) {
    return {static_cast<int>(index % width), static_cast<int>(index / width)};
}

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

/// A rectangle of a texture, of which every `stride`-th texel is taken in both directions.
struct Region {
    Point origin;
    Size size;
    int stride = 1;
    bool operator==(const Region&) const = default;

    static Region whole(Size texture) { return {{0, 0}, texture}; }
    static Region texel(Point at) { return {at, {1, 1}}; }

    bool empty() const { return size.width <= 0 || size.height <= 0; }
    bool contains(Point p) const { return size.contains({p.x - origin.x, p.y - origin.y}); }
    Size taken() const { return {divide_up(size.width, stride), divide_up(size.height, stride)}; }

    Region clipped_to(Size texture) const {
        const Point from{std::max(origin.x, 0), std::max(origin.y, 0)};
        const int right = std::min(origin.x + size.width, texture.width);
        const int bottom = std::min(origin.y + size.height, texture.height);
        return {from, {std::max(right - from.x, 0), std::max(bottom - from.y, 0)}, stride};
    }
};

}  // namespace texscope
