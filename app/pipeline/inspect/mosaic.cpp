#include "pipeline/inspect/mosaic.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "core/sampler/fetch_call.h"

namespace texscope {
namespace {

int gap_for(int length) { return std::max(length / 24, 1); }

void lay_out_volume(const Shape& volume, Mosaic& mosaic) {
    const auto [x, y, z, level] = mosaic.cursor;
    const auto [width, height] = volume.size;
    const int gap = gap_for(std::max({width, height, volume.depth}));
    const Point second{width + gap, height + gap};
    mosaic.tiles = {{{{0, 0}, volume.size}, fmt::format("z = {}", z), {0, 0, z, level}},
                    {{{second.x, 0}, {volume.depth, height}},
                     fmt::format("x = {}", x),
                     {x, 0, 0, level},
                     &TexelPlace::z},
                    {{{0, second.y}, {width, volume.depth}},
                     fmt::format("y = {}", y),
                     {0, y, 0, level},
                     &TexelPlace::x,
                     &TexelPlace::z},
                    {{second, volume.size}, "maximum along z", {0, 0, z, level}}};
    mosaic.tiles.back().is_projection = true;
}

void lay_out_cross(const Shape& cube, Mosaic& mosaic) {
    constexpr Point cells[] = {{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}};
    const int side = cube.size.width;
    for (int face = 0; face < 6; ++face)
        mosaic.tiles.push_back({{{cells[face].x * side, cells[face].y * side}, cube.size},
                                std::string(face_name(face)),
                                {0, 0, mosaic.cursor.z / 6 * 6 + face, mosaic.cursor.level}});
}

/// Level 0, and beside it the others below each other. A 1D texture's all lie below each other.
void lay_out_levels(const Shape& shape, Mosaic& mosaic) {
    const bool is_1d =
        coordinates_of(shape.geometry) == 1 && shape.geometry != Geometry::linear_memory;
    const int gap = is_1d ? 1 : gap_for(std::max(shape.size.width, shape.size.height) / 2);
    Point corner;
    for (int level = 0; level < shape.levels; ++level) {
        Tile tile{{corner, shape.level(level).size},
                  shape.levels > 1 && !is_1d ? fmt::format("level {}", level) : "",
                  {0, 0, mosaic.cursor.z, level}};
        if (shape.geometry == Geometry::lines)
            tile.area.size.height = shape.depth, tile.origin.z = 0, tile.down = &TexelPlace::z;
        corner = level == 0 && !is_1d ? Point{shape.size.width + gap, 0}
                                      : Point{corner.x, corner.y + tile.area.size.height + gap};
        mosaic.tiles.push_back(std::move(tile));
    }
}

}  // namespace

TexelPlace Tile::place_at(Point point) const {
    TexelPlace place = origin;
    place.*across = point.x - area.origin.x;
    place.*down = point.y - area.origin.y;
    return place;
}

Point Tile::point_of(const TexelPlace& place) const {
    return {area.origin.x + place.*across, area.origin.y + place.*down};
}

const Tile* Mosaic::tile_at(Point point) const {
    const auto found =
        std::ranges::find_if(tiles, [&](const Tile& tile) { return tile.area.contains(point); });
    return found != tiles.end() ? &*found : nullptr;
}

std::vector<Point> Mosaic::points_of(const TexelPlace& place) const {
    std::vector<Point> points;
    for (const Tile& tile : tiles) {
        const Point point = tile.point_of(place);
        if (!tile.is_projection && tile.area.contains(point) && tile.place_at(point) == place)
            points.push_back(point);
    }
    return points;
}

Mosaic mosaic_of(const Shape& shape, const std::optional<TexelPlace>& cursor) {
    const bool is_volume = shape.geometry == Geometry::volume;
    Mosaic mosaic;
    TexelPlace& at = mosaic.cursor = cursor.value_or(
        TexelPlace{shape.size.width / 2, shape.size.height / 2, is_volume ? shape.depth / 2 : 0});
    at.level = std::clamp(at.level, 0, shape.levels - 1);
    const Shape own = shape.level(at.level);
    at = {std::clamp(at.x, 0, own.size.width - 1), std::clamp(at.y, 0, own.size.height - 1),
          std::clamp(at.z, 0, own.depth - 1), at.level};
    if (is_volume) {
        lay_out_volume(own, mosaic);
    } else if (is_cube(shape.geometry)) {
        lay_out_cross(own, mosaic);
    } else {
        lay_out_levels(shape, mosaic);
    }
    for (const Tile& tile : mosaic.tiles)
        mosaic.size = {std::max(mosaic.size.width, tile.area.origin.x + tile.area.size.width),
                       std::max(mosaic.size.height, tile.area.origin.y + tile.area.size.height)};
    return mosaic;
}

Image project_along_z(const Image& volume, int level) {
    const Shape own = volume.shape().level(level);
    const TexelLayout layout = own.format->layout;
    const u8* const texels = &volume.bytes()[volume.shape().level_offset(level)];
    Image projection({own.format, own.size});
#pragma omp parallel for
    for (int y = 0; y < own.size.height; ++y) {
        std::vector<double> greatest(std::size_t{1} * own.size.width * layout.channels, -HUGE_VAL);
        for (int z = 0; z < own.depth; ++z) {
            const u8* texel = texels + own.offset_of({0, y, z});
            for (std::size_t i = 0; i < greatest.size();
                 i += layout.channels, texel += layout.bytes()) {
                const Words stored = load_texel(layout, texel);
                for (int c = 0; c < layout.channels; ++c) {
                    const double value = channel_value(layout, stored.word[c]);
                    if (value > greatest[i + c] || std::isnan(value)) greatest[i + c] = value;
                }
            }
        }
        for (int i = 0; i < std::ssize(greatest); ++i)
            projection.set_value({i / layout.channels, y}, i % layout.channels, greatest[i]);
    }
    return projection;
}

Image compose(const Mosaic& mosaic, const Image& whole, const Image& projection) {
    const Shape& shape = whole.shape();
    const std::size_t texel_bytes = shape.format->texel_bytes();
    Image picture({shape.format, mosaic.size});
    for (const Tile& tile : mosaic.tiles) {
        if (tile.is_projection && projection.empty()) continue;
        const int run = tile.across == &TexelPlace::x ? tile.area.size.width : 1;
        for (int y = 0; y < tile.area.size.height; ++y) {
            for (int x = 0; x < tile.area.size.width; x += run) {
                const Point point{tile.area.origin.x + x, tile.area.origin.y + y};
                std::memcpy(picture.texel(point),
                            tile.is_projection
                                ? projection.texel({x, y})
                                : &whole.bytes()[shape.offset_of(tile.place_at(point))],
                            run * texel_bytes);
            }
        }
    }
    return picture;
}

std::optional<Point> stacked_texel(const Shape& shape, const std::optional<TexelPlace>& cursor,
                                   Point point) {
    const Mosaic mosaic = mosaic_of(shape, cursor);
    const Tile* const tile = mosaic.tile_at(point);
    if (tile == nullptr || tile->is_projection || tile->origin.level > 0) return std::nullopt;
    const TexelPlace place = tile->place_at(point);
    return Point{place.x, place.z * shape.size.height + place.y};
}

std::string place_text(const Shape& shape, const TexelPlace& place) {
    std::vector<std::string> parts;
    if (is_cube(shape.geometry)) parts.push_back(fmt::format("face {}", face_name(place.z)));
    if (is_layered(shape.geometry))
        parts.push_back(fmt::format("layer {}", is_cube(shape.geometry) ? place.z / 6 : place.z));
    if (shape.levels > 1) parts.push_back(fmt::format("level {}", place.level));
    return fmt::format("({}, {}{}){}{}", place.x, place.y,
                       shape.geometry == Geometry::volume ? fmt::format(", {}", place.z) : "",
                       parts.empty() ? "" : " of ", fmt::join(parts, ", "));
}

}  // namespace texscope
