// Texels in host memory.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/geometry.h"
#include "core/image/format.h"

namespace texscope {

struct Shape {
    const Format* format = nullptr;
    Size size;
    bool operator==(const Shape&) const = default;

    std::size_t row_bytes() const { return std::size_t{1} * size.width * format->texel_bytes(); }
    std::size_t bytes() const { return row_bytes() * size.height; }
};

/// "512x512 rgba8".
std::string to_string(const Shape& shape);
/// Throws UsageError for a shape beyond the limits.
void require_within_limits(const Shape& shape);

/// Packed rows, top row first.
class Image {
  public:
    Image() = default;
    /// All zeros. Throws UsageError beyond the limits.
    explicit Image(const Shape& shape);

    const Shape& shape() const { return shape_; }
    const Format& format() const { return *shape_.format; }
    Size size() const { return shape_.size; }
    bool empty() const { return bytes_.empty(); }
    std::span<u8> bytes() { return bytes_; }
    std::span<const u8> bytes() const { return bytes_; }

    u8* texel(Point at) { return &bytes_[offset(at)]; }
    const u8* texel(Point at) const { return &bytes_[offset(at)]; }
    Words stored(Point at) const { return load_texel(format().layout, texel(at)); }
    double value(Point at, int channel) const;
    /// Stores the nearest value that the format holds.
    void set_value(Point at, int channel, double value);

    bool operator==(const Image&) const = default;

  private:
    std::size_t offset(Point at) const {
        return at.y * shape_.row_bytes() + std::size_t{1} * at.x * format().texel_bytes();
    }

    Shape shape_;
    std::vector<u8> bytes_;
};

/// The bits of the nearest value that a channel can hold. NaN becomes 0 in formats without NaN.
u32 channel_bits(TexelLayout layout, double value);

/// Copies `region` of packed rows into `out`, which has room for `region.taken()`.
void copy_region(const u8* rows, const Shape& shape, const Region& region, u8* out);
/// Like copy_region, for one-byte marks in rows of `width`. Each byte of `out` is the OR of the
/// marks in its square of `region.stride` by `region.stride` texels.
void merge_marks(const u8* marks, int width, const Region& region, u8* out);

}  // namespace texscope
