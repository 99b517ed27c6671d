#include "pipeline/held_texture.h"

#include <fmt/format.h>

namespace texscope {

std::string to_string(const Contents& contents) {
    if (contents.kind == Contents::Kind::zeros) return "zeros";
    if (contents.kind == Contents::Kind::loaded) return contents.origin;
    return fmt::format("step {} of {}", with_commas(contents.step), contents.origin);
}

bool exchange_if_alike(HeldTextures& textures, const std::vector<std::string>& keys) {
    if (keys.size() != 2 || !textures.contains(keys[0]) || !textures.contains(keys[1]))
        return false;
    HeldTexture& first = textures.at(keys[0]);
    HeldTexture& second = textures.at(keys[1]);
    if (first.shape() != second.shape()) return false;
    std::swap(first, second);
    // Only A and B have labels of their own.
    if (first.label.empty() != second.label.empty()) std::swap(first.label, second.label);
    return true;
}

HeldTexture make_held_texture(Device& device, const Shape& shape, const Image& image,
                              std::string label) {
    require_within_limits(shape);
    HeldTexture held{device.make_texture(shape), std::move(label), {}};
    if (!image.empty()) held.texture->upload(image);
    held.touch();
    return held;
}

}  // namespace texscope
