// The fields of cudaTextureDesc that matter for a 2D array. Shared with kernels: see portable.h.
#pragma once

#include "core/texel.h"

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

#if !defined(__CUDACC__) && __cplusplus >= 202002L
    bool operator==(const Sampler&) const = default;
#endif
};

/// Whether a fetch returns floats; otherwise it returns integers.
TEXSCOPE_SHARED bool fetches_floats(TexelLayout layout, ReadMode read_mode) {
    return layout.numeric == Numeric::floating || read_mode == ReadMode::normalized;
}

}  // namespace texscope
