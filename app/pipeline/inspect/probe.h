// One fetch, taken apart.
#pragma once

#include "core/sampler/fetch_call.h"
#include "core/sampler/texture_array.h"
#include "pipeline/held_texture.h"

namespace texscope {

struct Tap {
    std::optional<TexelPlace> texel;  // nothing for the border colour
    Point unwrapped;                  // where it would be without the address mode
    double weight = 0;                // in 256ths, of which anisotropy gives quarters
    Words stored{};
    bool has_depth = false;  // whether its texture has
};

struct Probe {
    Coordinates at{};
    Shape shape;
    Sampler sampler;
    FetchForm form;
    /// In each slice and level, one for a point fetch, else four. Of anisotropic samples, each
    /// texel that has any weight once. Of a gather, in the result's order.
    std::vector<Tap> taps;
    Words model{};
    /// What the GPU's texture unit returned, if the texture is on one.
    std::optional<Words> hardware;
    /// From the coordinates to texels: what each line is about, such as "x" or "face", and the
    /// line.
    std::vector<std::pair<std::string, std::string>> axis_steps;
    /// The arithmetic of each channel, or of each component of a gather.
    std::vector<std::string> channel_steps;

    std::string function() const { return fetch_function(shape, form.kind); }
    /// Of the result; a gather has four channels.
    TexelLayout result_layout() const;
    /// "R" to "A", or ".x" to ".w".
    std::string step_name(std::size_t index) const {
        return form.kind == FetchForm::Kind::gather ? std::string{'.', "xyzw"[index]}
                                                    : std::string{"RGBA"[index]};
    }
    const Words& result() const { return hardware ? *hardware : model; }
};

/// The sampler must be one that CUDA accepts for the texture, and the form one that it has.
std::vector<Probe> probe_texture(Texture& texture, bool on_gpu, const Sampler& sampler,
                                 std::span<const Coordinates> at, const FetchForm& form);

/// The texels that a fetch, or with `gathers` a tex2Dgather, touches.
std::vector<Tap> taps_of(TexelReader& texels, const Sampler& sampler, Coordinates at, bool gathers);

/// Of each tap, padded to one width.
std::vector<std::string> tap_weight_texts(std::span<const Tap> taps);
/// "(3, 4)", "(3, 4, 5) of level 1" or "border".
std::string tap_place_text(const Tap& tap);

}  // namespace texscope
