// The texture unit's model for every kind of texture. A fetch is made of up to four 2D footprints:
// two slices in each of two mipmap levels. docs/texture-unit.md has the rules and their evidence.
#pragma once

#include <array>

#include "core/image/array_kind.h"
#include "core/sampler/texture_address.h"

namespace texscope {

/// Laid out as a Shape says, but with no pointer to a Format, so that processes can share it.
struct TexelArray {
    u8* texels = nullptr;
    int width = 0;
    int height = 0;
    TexelLayout layout{};
    Geometry geometry = Geometry::plane;
    int depth = 1;
    int levels = 1;
    /// Of rows in plain memory; 0 if they are packed.
    u32 pitch = 0;

    bool is_packed_picture() const {
        return geometry == Geometry::plane && levels == 1 && pitch == 0;
    }
    std::array<int, 3> size_at(int level) const;
    u8* texel(const TexelPlace& place) const;
};

/// How the coordinates change from one pixel to the next along x, and along y.
using Gradients = std::array<std::array<float, 3>, 2>;

struct Shape;
TexelArray texel_array(const Shape& shape, u8* texels = nullptr);

/// The part of a fetch that lies in one slice of one level.
struct SliceTaps {
    /// Its weights are this slice's share of the 256.
    Footprint taps;
    /// x is border_tap for the border colour.
    TexelPlace place[4];
};

struct FetchTaps {
    SliceTaps slices[4];
    /// 0 beyond the end of linear memory.
    int count = 0;
    /// 1 for a point filter, else 4.
    int taps_in_slice = 1;
    /// Whether even a single texel goes through the filter, which widens it and flushes denormals.
    bool is_filtered = false;
};

/// The stored bits of each of those taps.
using FetchBits = Words[4][4];

/// A mipmapped texture always takes normalized coordinates. Wrap and mirror still need the flag.
Sampler with_coordinates_normalized(Sampler sampler);
/// With what the array's kind overrides.
Sampler effective_sampler(const TexelArray& array, Sampler sampler);
/// Turns the direction into x and y on a face, as a GPU does, and returns the face.
int project_on_cube(Coordinates& at);

/// Does not read `array.texels`.
FetchTaps locate_fetch(const TexelArray& array, const Sampler& given, Coordinates at);
Words blend_fetch(TexelLayout layout, const Sampler& sampler, const FetchTaps& taps,
                  const FetchBits& stored);

/// The sampler must be one that CUDA accepts for the layout.
Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at);
/// As tex2DGrad and its kin.
Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at,
            const Gradients& gradients);
/// As tex2Dgather, in level 0.
Words gather(const TexelArray& array, Sampler sampler, Coordinates at, int channel);

}  // namespace texscope
