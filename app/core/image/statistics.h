// Statistics of a texture, as both devices gather them. Shared with kernels: see portable.h.
#pragma once

#include "core/image/texel.h"

namespace texscope {

constexpr int histogram_bins = 256;

/// The range that the histogram's bins divide evenly. Values outside it are not binned.
struct HistogramRange {
    double low;
    double high;
};

/// Minimum, maximum and sum are over the finite values.
struct ChannelStatistics {
    double minimum = 1e300;
    double maximum = -1e300;
    double sum = 0;
    u64 nans = 0;
    u64 infinities = 0;

    /// Returns whether the value is finite.
    TEXSCOPE_SHARED bool add(double value) {
        if (!(value > -1e300 && value < 1e300)) {
            ++(value < 0 || value > 0 ? infinities : nans);
            return false;
        }
        minimum = value < minimum ? value : minimum;
        maximum = value > maximum ? value : maximum;
        sum += value;
        return true;
    }

    TEXSCOPE_SHARED void merge(const ChannelStatistics& other) {
        minimum = other.minimum < minimum ? other.minimum : minimum;
        maximum = other.maximum > maximum ? other.maximum : maximum;
        sum += other.sum;
        nans += other.nans;
        infinities += other.infinities;
    }

    TEXSCOPE_SHARED bool has_finite() const { return minimum <= maximum; }
};

struct Statistics {
    ChannelStatistics channel[4];
    u32 histogram[4][histogram_bins] = {};
};

/// -1 outside the range. The top of the range belongs to the last bin.
TEXSCOPE_SHARED int histogram_bin(double value, const HistogramRange& range, double bins_per_unit) {
    if (!(value >= range.low && value <= range.high)) return -1;
    const int bin = static_cast<int>((value - range.low) * bins_per_unit);
    return bin < histogram_bins ? bin : histogram_bins - 1;
}

/// How two textures of one size differ in value.
struct Difference {
    u64 texels = 0;         // that differ in any channel; NaN equals NaN
    u64 first = ~u64{0};    // the lowest row-major index among them
    u64 finite_values = 0;  // pairs that went into the sum
    double largest = 0;     // of the finite differences
    double sum_of_squares = 0;
    u32 largest_channel = 0;
    u32 differing_channels = 0;  // one bit per channel

    TEXSCOPE_SHARED void add(u64 index, TexelLayout layout_a, const Words& a, TexelLayout layout_b,
                             const Words& b, int channels) {
        u32 differs = 0;
        for (int c = 0; c < 4; ++c) {
            if (c >= channels) break;
            // A normalized value may have no exact float, so compare it with floats as its nearest
            // float.
            const bool as_floats =
                layout_a.numeric == Numeric::floating || layout_b.numeric == Numeric::floating;
            double p = channel_value(layout_a, a.word[c]);
            double q = channel_value(layout_b, b.word[c]);
            if (as_floats) p = static_cast<float>(p);
            if (as_floats) q = static_cast<float>(q);
            const bool both_nan = !(p <= 0 || p > 0) && !(q <= 0 || q > 0);
            if (p != q && !both_nan) differs |= 1U << c;
            const double gap = p > q ? p - q : q - p;
            if (!(gap < 1e300)) continue;
            ++finite_values;
            note_gap(gap, c);
            sum_of_squares += gap * gap;
        }
        if (differs == 0) return;
        differing_channels |= differs;
        ++texels;
        first = index < first ? index : first;
    }

    /// On a tie the lowest channel wins, so that the result does not depend on texel order.
    TEXSCOPE_SHARED void note_gap(double gap, u32 channel) {
        if (gap > largest || (gap == largest && channel < largest_channel))
            largest_channel = channel;
        largest = gap > largest ? gap : largest;
    }

    TEXSCOPE_SHARED void merge(const Difference& other) {
        texels += other.texels;
        first = other.first < first ? other.first : first;
        finite_values += other.finite_values;
        differing_channels |= other.differing_channels;
        note_gap(other.largest, other.largest_channel);
        sum_of_squares += other.sum_of_squares;
    }
};

}  // namespace texscope
