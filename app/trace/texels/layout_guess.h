// Linear memory has no width or format, so they are guessed from how the program uses it.
#pragma once

#include <map>

#include "trace/texels/pictures.h"

namespace texscope::trace {

/// The user's overrides of a guess. Members left unset are guessed again to fit them.
struct LayoutCorrection {
    std::optional<TexelLayout> texel;
    std::optional<int> width;
    std::optional<int> height;
    std::optional<u64> pitch;
    std::optional<u64> offset;

    bool any() const { return texel || width || height || pitch || offset; }
};
using LayoutCorrections = std::map<ResourceIndex, LayoutCorrection>;
/// Empty if the memory has no correction.
LayoutCorrection correction_of(const LayoutCorrections& corrections, ResourceIndex memory);

struct LayoutGuess {
    PictureLayout layout;
    /// Where each came from, such as "the arguments width and height".
    std::string size_from;
    std::string texel_from;
    /// Whether a texture object fully describes the layout, so that nothing was guessed.
    bool is_declared = false;
};

/// The layout as of `call`. It fits inside the memory unless a correction does not.
LayoutGuess guess_layout(const Capture& capture, ResourceIndex memory, CallIndex call,
                         const LayoutCorrection& correction = {});

/// An array's own layout, or the guess for memory. Nothing for an array that was not read.
std::optional<PictureLayout> layout_of(const Capture& capture, ResourceIndex resource, int level,
                                       CallIndex call, const LayoutCorrections& corrections);

}  // namespace texscope::trace
