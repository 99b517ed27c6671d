// The texture unit's model for every kind of texture. A fetch is a sum of 2D footprints: slices or
// anisotropic samples, in one or two levels. docs/texture-unit.md has the rules and their evidence.
#pragma once

#include <array>
#include <vector>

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
    int coordinate_bits_at(int level, int axis) const;
    u8* texel(const TexelPlace& place) const;
};

/// How the coordinates change from one pixel to the next along x, and along y.
using Gradients = std::array<std::array<float, 3>, 2>;

inline Gradients gradients_of(const FetchForm& form) { return bits_as<Gradients>(form.along); }

struct GradientFootprint;
struct Shape;
TexelArray texel_array(const Shape& shape, u8* texels = nullptr);

/// The part of a fetch that lies in one slice of one level.
struct SliceTaps {
    /// Its weights are this slice's share of the 256.
    Footprint taps;
    /// x is border_tap for the border colour.
    TexelPlace place[4];
    /// At a corner of a seamless cubemap, where all three texels take part, whatever the fractions.
    bool shares_corner = false;
};

SliceTaps slice_of(const Footprint& taps, int z, int level);

struct FetchTaps {
    SliceTaps slices[4];
    /// 0 beyond the end of linear memory.
    int count = 0;
    /// 1 for a point filter, else 4.
    int taps_in_slice = 1;
    /// Whether even a single texel goes through the filter, which widens it and flushes denormals.
    bool is_filtered = false;
    /// How often the weights are halved, for anisotropic samples.
    int halvings = 0;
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
/// The samples of an anisotropic fetch, in the groups that the unit adds in one go. `area` has a
/// stretch.
std::vector<FetchTaps> locate_samples(const TexelArray& array, const Sampler& given, Coordinates at,
                                      const GradientFootprint& area);
Words blend_fetch(TexelLayout layout, const Sampler& sampler, const FetchTaps& taps,
                  const FetchBits& stored);

/// The sampler must be one that CUDA accepts for the layout.
Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at);
/// As tex2DGrad and its kin.
Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at,
            const Gradients& gradients);
/// As tex2Dgather, in level 0.
Words gather(const TexelArray& array, Sampler sampler, Coordinates at, int channel);
/// Whichever of those three the form says.
Words fetch(const TexelArray& array, const Sampler& sampler, Coordinates at, const FetchForm& form);

}  // namespace texscope
