// How a texture that is more than one picture is laid out as one, for a pane: a volume as three
// slices and a projection, a cubemap as a cross, mipmap levels side by side.
#pragma once

#include <optional>

#include "core/image/image.h"

namespace texscope {

struct Tile {
    Region area;
    std::string title;
    /// The texel at its top left corner, and the axes that run to the right and down from there.
    TexelPlace origin;
    int TexelPlace::*across = &TexelPlace::x;
    int TexelPlace::*down = &TexelPlace::y;
    /// It shows the greatest value along z instead.
    bool is_projection = false;

    TexelPlace place_at(Point point) const;
    /// Where the texel lies, or would if the tile were at its depth.
    Point point_of(const TexelPlace& place) const;
};

struct Mosaic {
    Size size;
    std::vector<Tile> tiles;
    /// The texel that the slices, the layer and the level are chosen by. It is inside the texture.
    TexelPlace cursor;

    /// Null between the tiles.
    const Tile* tile_at(Point point) const;
    /// In each tile that shows the texel.
    std::vector<Point> points_of(const TexelPlace& place) const;
};

/// Without a cursor, the middle of a volume or the first layer.
Mosaic mosaic_of(const Shape& shape, const std::optional<TexelPlace>& cursor);
/// Of each channel of that level of a volume. NaN wins, so that it can be found.
Image project_along_z(const Image& volume, int level);
/// `projection` is needed only by a tile that shows it; without it, that tile stays zeros.
Image compose(const Mosaic& mosaic, const Image& whole, const Image& projection);

/// A point of the mosaic as one of Shape::stacked. Nothing unless it shows a texel of level 0.
std::optional<Point> stacked_texel(const Shape& shape, const std::optional<TexelPlace>& cursor,
                                   Point point);
/// "(3, 4)", "(3, 4, 5)" or "(3, 4) of face +X, level 1".
std::string place_text(const Shape& shape, const TexelPlace& place);

}  // namespace texscope
