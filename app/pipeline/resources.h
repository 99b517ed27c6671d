// The textures that a pipeline holds, by key: see plan.h.
#pragma once

#include <map>

#include "device/device.h"

namespace texscope {

struct Resource {
    std::shared_ptr<Texture> texture;
    /// "A" or "B", which stays with the texture when roles swap; else a file's or parameter's name.
    std::string label;
    /// The file that it was loaded from, if it is a further input or the reference.
    std::string file;
    /// Differs for any other texels, also of another texture.
    u64 revision = 0;
    /// For a still that is missing, why: a title and a line of detail. The texture means nothing.
    std::string absence;

    const Shape& shape() const { return texture->shape(); }
    void touch() {
        static thread_local u64 latest = 0;
        revision = ++latest;
    }
};

using Resources = std::map<std::string, Resource>;

/// Reads single texels through a cache of tiles, as each read from a GPU takes microseconds.
class TexelReader {
  public:
    explicit TexelReader(Texture& texture) : texture_(texture) {}

    Words stored(Point at) {
        const Point corner{at.x / tile_side * tile_side, at.y / tile_side * tile_side};
        Image& tile = tiles_[{corner.x, corner.y}];
        if (tile.empty())
            tile = texture_.download(
                Region{corner, {tile_side, tile_side}}.clipped_to(texture_.shape().size));
        return tile.stored({at.x - corner.x, at.y - corner.y});
    }
    const Shape& shape() const { return texture_.shape(); }

  private:
    static constexpr int tile_side = 16;

    Texture& texture_;
    std::map<std::pair<int, int>, Image> tiles_;
};

}  // namespace texscope
