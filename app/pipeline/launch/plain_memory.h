// A texture as a pointer parameter sees it: packed rows, between two guard bands.
#pragma once

#include "device/device.h"

namespace texscope {

class PlainMemory {
  public:
    /// `texel_bytes` is the format's, or three channels' worth for a pointer that has no alpha.
    PlainMemory(Device& device, const Shape& shape, std::size_t texel_bytes);

    u64 address() const { return buffer_->address() + guard_bytes_; }
    std::size_t texel_bytes() const { return texel_bytes_; }
    const Shape& shape() const { return shape_; }

    void fill_from(Texture& texture);
    /// A missing alpha becomes opaque.
    void copy_to(Texture& texture);

    /// Unchecked, a stray write lands in them.
    void mend_guards();

  private:
    std::size_t content_bytes() const {
        return shape_.bytes() / shape_.format->texel_bytes() * texel_bytes_;
    }

    Device& device_;
    Shape shape_;
    std::size_t texel_bytes_;
    std::size_t guard_bytes_;
    std::unique_ptr<Buffer> buffer_;
};

}  // namespace texscope
