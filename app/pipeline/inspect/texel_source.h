// What the panes look at: the workbench's textures, or two snapshots of a capture.
#pragma once

#include "pipeline/launch/history.h"

namespace texscope {

/// Marks a changed texel. It is the first bit that Mark does not use.
constexpr u8 mark_changed = 8;

/// For one thread at a time.
class TexelSource {
  public:
    TexelSource() = default;
    TexelSource(const TexelSource&) = delete;
    TexelSource& operator=(const TexelSource&) = delete;
    virtual ~TexelSource() = default;

    virtual Device& device() const = 0;
    /// Those under input_key and output_key are shown unless others are asked for.
    virtual const HeldTextures& textures() const = 0;
    /// The texture that the Sampler tab reads, and its sampler.
    virtual const std::string& sampled_key() const { return input_key; }
    virtual const Sampler& sampler() const = 0;
    /// A byte of marks for each of `region.taken()`; empty if the texture has none.
    virtual Image read_marks(const std::string& key, const Region& region) = 0;
    /// Whether the marks show changed texels, and not the checks' findings.
    virtual bool marks_changes() const { return false; }
    /// What the user calls the texture.
    virtual std::string name_of_texture(const std::string& key) const { return texture_name(key); }
    /// Which thread wrote the texel; nothing for a capture, which records no threads.
    virtual std::optional<TexelHistory> history(const std::string& /*key*/, Point /*texel*/) {
        return std::nullopt;
    }
};

}  // namespace texscope
