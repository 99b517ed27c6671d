#include "core/sampler/texture_sum.h"

#include <algorithm>

#include "core/sampler/texture_border.h"

namespace texscope {
namespace {

/// The exponent of a running sum moves in steps of four.
int exponent_of_sum(int exponent, TexelLayout layout) {
    const int phase = layout.channel_bytes == 2 ? 3 : 2;
    return ((exponent - phase) & ~3) + phase;
}

int least_exponent(TexelLayout layout) { return layout.numeric == Numeric::srgb ? -22 : -1000; }

i64 floored_to(const Scaled& part, int exponent) {
    const int gap = part.exponent - exponent;
    return gap >= 0 ? part.count * (i64{1} << gap) : part.count >> std::min(-gap, 63);
}

i64 weighted_integers(TexelLayout layout, const Footprint& taps, const TapBits& bits) {
    i64 sum = 0;
    for (int tap = 0; tap < 4; ++tap)
        sum += taps.weight[tap] * (layout.is_signed_integer()
                                       ? i64{sign_extend(bits[tap], layout.channel_bytes)}
                                       : i64{bits[tap]});
    return sum;
}

/// From 1024ths. Only anisotropy blends integers that are read as elements.
u32 integer_result(TexelLayout layout, ReadMode read_mode, i64 sum) {
    if (read_mode == ReadMode::element)
        return static_cast<u32>((sum + (layout.channel_bytes == 4 ? 0 : 512)) >> 10);
    return bits_as<u32>(normalized_sum(layout, static_cast<i32>(sum), 2));
}

}  // namespace

bool FootprintSum::is_real(int channel) const {
    return layout_.numeric == Numeric::floating || decodes_srgb(layout_, read_mode_, channel);
}

/// Floats are aligned in each footprint alone. All then join the running sum, floored to its step.
void FootprintSum::add(std::span<const SliceTaps> slices, const Words (*stored)[4], int halvings) {
    for (int c = 0; c < layout_.channels; ++c) {
        auto& [whole, real, special] = channels_[c];
        Scaled parts[4];
        int exponent = std::max(real.exponent, least_exponent(layout_));
        for (std::size_t i = 0; i < slices.size(); ++i) {
            const TapBits bits{stored[i][0].word[c], stored[i][1].word[c], stored[i][2].word[c],
                               stored[i][3].word[c]};
            if (!is_real(c)) {
                whole += weighted_integers(layout_, slices[i].taps, bits) * (4 >> halvings);
                continue;
            }
            // A footprint with no weight at all takes no part, unlike a tap with none.
            if (layout_.numeric == Numeric::floating && std::ranges::max(slices[i].taps.weight) > 0)
                special.add(layout_, slices[i].taps, bits, slices[i].shares_corner);
            parts[i] = align_taps(layout_, slices[i].taps, bits).sum;
            exponent = std::max(exponent, exponent_of_sum(parts[i].exponent, layout_));
            parts[i].exponent -= halvings;
        }
        if (!is_real(c)) continue;
        real = {floored_to(real, exponent), exponent};
        for (std::size_t i = 0; i < slices.size(); ++i)
            real.count += floored_to(parts[i], exponent);
    }
}

Words FootprintSum::result() const {
    const bool is_half = layout_.channel_bytes != 4;
    Words words{};
    for (int c = 0; c < layout_.channels; ++c) {
        const auto& [whole, real, special] = channels_[c];
        if (layout_.numeric == Numeric::floating && special.decide()) {
            words.word[c] = special.result(is_half);
        } else {
            words.word[c] = is_real(c) ? bits_as<u32>(round_sum(real, is_half))
                                       : integer_result(layout_, read_mode_, whole);
        }
    }
    return words;
}

}  // namespace texscope
