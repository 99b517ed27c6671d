// The built-in warp and blur, with their default values, as fragment shaders.
#pragma once

#include <vector>

#include "core/sampler/sampler.h"
#include "gl/objects.h"

namespace texscope {

class ShaderFilter {
  public:
    /// `kernel` is "warp" or "blur". The output has the input's shape.
    ShaderFilter(std::string_view kernel, const Image& input, const Sampler& sampler);

    /// Returns when the picture is complete.
    void draw(float time) const;
    /// Four floats a texel.
    std::vector<float> read() const;

  private:
    GlTexture input_;
    GlTexture output_;
    GlName program_;
    GlName vertices_;
    GlName framebuffer_;
};

}  // namespace texscope
