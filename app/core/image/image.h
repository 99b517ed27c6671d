// Texels in host memory.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/geometry.h"
#include "core/image/array_kind.h"
#include "core/image/format.h"

namespace texscope {

/// Texels lie slice by slice, in packed rows, and the mipmap levels follow each other.
struct Shape {
    const Format* format = nullptr;
    Size size;  // of one slice of level 0
    Geometry geometry = Geometry::plane;
    int depth = 1;  // slices, layers or faces
    int levels = 1;
    bool operator==(const Shape&) const = default;

    /// Whether it is one 2D picture.
    bool is_flat() const { return geometry == Geometry::plane && levels == 1; }
    /// Level 0, with its slices below each other. A Point or a Region refers to this.
    Size stacked() const { return {size.width, size.height * depth}; }
    /// That level alone.
    Shape level(int number) const;
    int most_levels() const;
    bool contains(const TexelPlace& place) const;

    std::size_t row_bytes() const { return std::size_t{1} * size.width * format->texel_bytes(); }
    /// Of the levels before that one.
    std::size_t level_offset(int number) const;
    std::size_t offset_of(const TexelPlace& place) const;
    std::size_t bytes() const { return level_offset(levels); }
};

/// "3d" or "cubemap", as --kind takes them.
std::string_view name_of(Geometry geometry);
/// Throws UsageError.
Geometry parse_geometry(std::string_view name);
/// "512x512" or "64x64x32".
std::string size_text(const Shape& shape);
/// "512x512 rgba8", or "64x64x6 r8 cubemap with 3 levels".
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
    Words stored_at(const TexelPlace& place) const {
        return load_texel(format().layout, &bytes_[shape_.offset_of(place)]);
    }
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
