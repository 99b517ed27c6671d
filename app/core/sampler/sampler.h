// cudaTextureDesc. Shared with kernels: see portable.h.
#pragma once

#include "core/image/texel.h"

namespace texscope {

// The values are those of CUDA's own enumerations.
enum class Filter : u8 { point, linear };
enum class Address : u8 { wrap, clamp, mirror, border };
enum class ReadMode : u8 { element, normalized };

TEXSCOPE_SHARED bool same_bits(float a, float b) { return bits_as<u32>(a) == bits_as<u32>(b); }

struct Sampler {
    Filter filter = Filter::point;
    Address address_x = Address::clamp;
    Address address_y = Address::clamp;
    ReadMode read_mode = ReadMode::element;
    bool normalized = false;
    float border[4] = {0, 0, 0, 0};
    Address address_z = Address::clamp;
    Filter mipmap_filter = Filter::point;
    bool srgb = false;
    bool exact_trilinear = false;
    bool seamless_cubemap = false;
    u32 anisotropy = 0;
    float level_bias = 0;
    float least_level = 0;
    float most_level = 0;

    /// Floats compare by their bits, so that a sampler with a NaN equals itself.
    TEXSCOPE_SHARED bool operator==(const Sampler& other) const {
        for (int c = 0; c < 4; ++c) {
            if (!same_bits(border[c], other.border[c])) return false;
        }
        return filter == other.filter && address_x == other.address_x &&
               address_y == other.address_y && address_z == other.address_z &&
               read_mode == other.read_mode && normalized == other.normalized &&
               mipmap_filter == other.mipmap_filter && srgb == other.srgb &&
               exact_trilinear == other.exact_trilinear &&
               seamless_cubemap == other.seamless_cubemap && anisotropy == other.anisotropy &&
               same_bits(level_bias, other.level_bias) &&
               same_bits(least_level, other.least_level) && same_bits(most_level, other.most_level);
    }
};

/// Which of a texture's fetch functions is called, and with what besides the coordinates.
struct FetchForm {
    /// `plain` takes a level if the texture has several.
    enum class Kind : u8 { plain, gradients, gather };
    Kind kind = Kind::plain;
    /// Of a gather.
    int channel = 0;
    /// dPdx and dPdy.
    float along[2][3] = {};

    TEXSCOPE_SHARED bool operator==(const FetchForm& other) const {
        for (int i = 0; i < 6; ++i) {
            if (!same_bits(along[i / 3][i % 3], other.along[i / 3][i % 3])) return false;
        }
        return kind == other.kind && channel == other.channel;
    }
};

/// Whether a fetch returns floats; otherwise it returns integers.
TEXSCOPE_SHARED bool fetches_floats(TexelLayout layout, ReadMode read_mode) {
    return layout.numeric == Numeric::floating || read_mode == ReadMode::normalized;
}

}  // namespace texscope
