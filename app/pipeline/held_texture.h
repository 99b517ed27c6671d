// Textures on a device, each under the name of its resource.
#pragma once

#include <atomic>
#include <map>

#include "device/device.h"

namespace texscope {

/// What a texture holds, for the panes to say.
struct Contents {
    enum class Kind { zeros, loaded, computed };

    Kind kind = Kind::zeros;
    std::string origin;  // the file, pattern or kernel
    u64 step = 0;
};

/// "zeros", "photo.png" or "step 3 of blur".
std::string to_string(const Contents& contents);

struct HeldTexture {
    std::shared_ptr<Texture> texture;
    /// Its own name, which stays with it when roles swap.
    std::string label;
    /// The file that it was loaded from, if it is a further input or the reference.
    std::string file;
    /// How many channels hold data: an RGB file in an RGBA format has 3.
    int channels = 4;
    Contents contents;
    /// Changes with the texels, and is unique across textures.
    u64 revision = 0;
    /// If there are no texels to show, why: a title and a line of detail.
    std::string absence;

    const Shape& shape() const { return texture->shape(); }
    void touch() {
        static std::atomic<u64> latest = 0;
        revision = ++latest;
    }
};

/// Zeros if `image` is empty. Throws Error.
HeldTexture make_held_texture(Device& device, const Shape& shape, const Image& image,
                              std::string label);

using HeldTextures = std::map<std::string, HeldTexture>;

/// Returns whether `keys` are two textures of one shape, and so have changed places.
bool exchange_if_alike(HeldTextures& textures, const std::vector<std::string>& keys);

/// Reads single texels through a cache of tiles, as each read from a GPU takes microseconds.
class TexelReader {
  public:
    explicit TexelReader(Texture& texture) : texture_(texture) {}

    Words stored(Point at) {
        const Point corner{at.x / tile_side * tile_side, at.y / tile_side * tile_side};
        Image& tile = tiles_[{corner.x, corner.y}];
        if (tile.empty())
            tile = texture_.download(
                Region{corner, {tile_side, tile_side}}.clipped_to(texture_.shape().stacked()));
        return tile.stored({at.x - corner.x, at.y - corner.y});
    }
    Words stored_at(const TexelPlace& place) {
        if (place.level == 0) return stored({place.x, place.z * shape().size.height + place.y});
        if (whole_.empty()) whole_ = texture_.download();
        return whole_.stored_at(place);
    }
    const Shape& shape() const { return texture_.shape(); }

  private:
    static constexpr int tile_side = 16;

    Texture& texture_;
    std::map<std::pair<int, int>, Image> tiles_;
    Image whole_;
};

}  // namespace texscope
