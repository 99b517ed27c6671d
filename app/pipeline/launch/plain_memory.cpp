#include "pipeline/launch/plain_memory.h"

#include <cstring>

namespace texscope {
namespace {

// A tiny negative float and a mid grey, so that a stray read spoils little.
constexpr u8 guard_value = 0xa7;

/// Room for the rows that a grid rounded up can overshoot by, and for a small picture written with
/// a type sixteen times too wide.
std::size_t guard_size(const Shape& shape) {
    const std::size_t wanted = std::max(40 * shape.row_bytes() + (64 << 10),
                                        std::min<std::size_t>(16 * shape.bytes(), 1 << 20));
    return (wanted + 4095) / 4096 * 4096;
}

}  // namespace

PlainMemory::PlainMemory(Device& device, const Shape& shape, std::size_t texel_bytes)
    : device_(device),
      shape_(shape),
      texel_bytes_(texel_bytes),
      guard_bytes_(guard_size(shape)),
      buffer_(device.make_buffer(content_bytes() + 2 * guard_bytes_)) {
    mend_guards();
}

void PlainMemory::fill_from(Texture& texture) {
    if (content_bytes() == shape_.bytes()) return texture.copy_all_to(address());
    const Image image = texture.download();
    std::vector<u8> rows(content_bytes());
    for (std::size_t i = 0; i < rows.size() / texel_bytes_; ++i) {
        std::memcpy(&rows[i * texel_bytes_], &image.bytes()[i * shape_.format->texel_bytes()],
                    texel_bytes_);
    }
    device_.write(address(), rows);
}

void PlainMemory::copy_to(Texture& texture) {
    if (content_bytes() == shape_.bytes()) return texture.copy_from(address());
    std::vector<u8> rows(content_bytes());
    device_.read(address(), rows);
    const u32 opaque = channel_bits(shape_.format->layout, shape_.format->white());
    Image image(shape_);
    for (std::size_t i = 0; i < rows.size() / texel_bytes_; ++i) {
        u8* const texel = &image.bytes()[i * shape_.format->texel_bytes()];
        std::memcpy(texel, &rows[i * texel_bytes_], texel_bytes_);
        std::memcpy(texel + texel_bytes_, &opaque, shape_.format->layout.channel_bytes);
    }
    texture.upload(image);
}

void PlainMemory::mend_guards() {
    device_.fill(buffer_->address(), guard_value, guard_bytes_);
    device_.fill(address() + content_bytes(), guard_value, guard_bytes_);
}

}  // namespace texscope
