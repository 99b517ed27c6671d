// What the panes look at: the workbench's textures, or two snapshots of a capture.
#pragma once

#include "pipeline/launch/history.h"

namespace texscope {

/// The bit of a mark that follows Mark's own.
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
    /// That reads the input.
    virtual const Sampler& sampler() const = 0;
    /// A byte of marks for each of `region.taken()`; empty if the texture has none.
    virtual Image read_marks(const std::string& key, const Region& region) = 0;
    /// Whether those are mark_changed, rather than what the checks found.
    virtual bool marks_changes() const { return false; }
    /// What the user calls the texture.
    virtual std::string name_of_texture(const std::string& key) const { return texture_name(key); }
    /// Nothing if the source knows no threads.
    virtual std::optional<TexelHistory> history(const std::string& /*key*/, Point /*texel*/) {
        return std::nullopt;
    }
};

}  // namespace texscope
