#include "pipeline/held_texture.h"

#include <fmt/format.h>

namespace texscope {

std::string to_string(const Contents& contents) {
    if (contents.kind == Contents::Kind::zeros) return "zeros";
    if (contents.kind == Contents::Kind::loaded) return contents.origin;
    return fmt::format("step {} of {}", with_commas(contents.step), contents.origin);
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
