// Owning handles for GL objects. Each needs a current context, also when it is destroyed.
#pragma once

#include <string_view>
#include <utility>

#include "core/image/image.h"

namespace texscope {

class GlName {
  public:
    using Deleter = void (*)(unsigned);

    GlName() = default;
    GlName(unsigned name, Deleter deleter) : name_(name), deleter_(deleter) {}
    GlName(GlName&& other) noexcept
        : name_(std::exchange(other.name_, 0)), deleter_(other.deleter_) {}
    GlName& operator=(GlName&& other) noexcept {
        std::swap(name_, other.name_);
        std::swap(deleter_, other.deleter_);
        return *this;
    }
    ~GlName() {
        if (name_ != 0) deleter_(name_);
    }

    unsigned get() const { return name_; }

  private:
    unsigned name_ = 0;
    Deleter deleter_ = nullptr;
};

/// One level, unfiltered. Its first row is the picture's top row.
class GlTexture {
  public:
    GlTexture() = default;
    /// The contents are undefined. Throws SystemError.
    explicit GlTexture(const Shape& shape);

    unsigned name() const { return name_.get(); }
    const Shape& shape() const { return shape_; }

    /// Packed rows for the whole texture.
    void upload(const u8* rows);

  private:
    GlName name_;
    Shape shape_;
};

/// An rgba8 texture to draw into.
class GlCanvas {
  public:
    GlCanvas() = default;
    explicit GlCanvas(Size size);

    const GlTexture& texture() const { return texture_; }
    /// Also sets the viewport.
    void bind() const;

  private:
    GlTexture texture_;
    GlName framebuffer_;
};

/// Throws SystemError with the compiler's log.
GlName link_program(std::string_view vertex_source, std::string_view fragment_source);
GlName make_vertex_array();

/// The bound framebuffer as an upright, opaque rgba8 picture.
Image read_framebuffer(Size size);

}  // namespace texscope
