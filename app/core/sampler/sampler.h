// The fields of cudaTextureDesc that matter for a 2D array. Shared with kernels: see portable.h.
#pragma once

#include "core/image/texel.h"

namespace texscope {

// The values are those of CUDA's own enumerations.
enum class Filter : u8 { point, linear };
enum class Address : u8 { wrap, clamp, mirror, border };
enum class ReadMode : u8 { element, normalized };

struct Sampler {
    Filter filter = Filter::point;
    Address address_x = Address::clamp;
    Address address_y = Address::clamp;
    ReadMode read_mode = ReadMode::element;
    bool normalized = false;
    float border[4] = {0, 0, 0, 0};

    /// Borders compare by their bits, so that a sampler with a NaN equals itself.
    TEXSCOPE_SHARED bool operator==(const Sampler& other) const {
        for (int c = 0; c < 4; ++c) {
            if (bits_as<u32>(border[c]) != bits_as<u32>(other.border[c])) return false;
        }
        return filter == other.filter && address_x == other.address_x &&
               address_y == other.address_y && read_mode == other.read_mode &&
               normalized == other.normalized;
    }
};

/// Whether a fetch returns floats; otherwise it returns integers.
TEXSCOPE_SHARED bool fetches_floats(TexelLayout layout, ReadMode read_mode) {
    return layout.numeric == Numeric::floating || read_mode == ReadMode::normalized;
}

}  // namespace texscope
