// Adds up the 2D footprints of a fetch that has several, in the unit's own order and precision.
#pragma once

#include <span>

#include "core/sampler/texture_array.h"
#include "core/sampler/texture_blend.h"

namespace texscope {

class FootprintSum {
  public:
    FootprintSum(TexelLayout layout, ReadMode read_mode) : layout_(layout), read_mode_(read_mode) {}

    /// Up to four footprints that the unit adds in one go, with the stored bits of their taps.
    /// Their weights are halved up to twice.
    void add(std::span<const SliceTaps> slices, const Words (*stored)[4], int halvings = 0);
    /// Rounded once.
    Words result() const;

  private:
    struct Channel {
        /// Of integers, in 1024ths.
        i64 whole = 0;
        Scaled real{0, -1000};
        SpecialTaps special;
    };

    bool is_real(int channel) const;

    TexelLayout layout_;
    ReadMode read_mode_;
    Channel channels_[4];
};

}  // namespace texscope
