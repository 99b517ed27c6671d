#include "core/sampler/texture_explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/sampler/sampler_rules.h"
#include "core/sampler/texture_unit.h"

namespace texscope {
namespace {

std::string index_text(int index) {
    return index == border_tap ? "the border" : fmt::format("{}", index);
}

/// From the coordinate as given to a position in texels.
std::string position_text(const Sampler& sampler, int size, int bits, float coordinate) {
    std::string text = fmt::format("{}", coordinate);
    if (std::isnan(coordinate) || std::fpclassify(coordinate) == FP_SUBNORMAL) {
        text += " counts as 0";
    } else if (std::abs(coordinate) > 0x1p24F) {
        text += coordinate < 0 ? " acts as -2^24" : " acts as 2^24";
    }
    if (!sampler.normalized) return text;
    const double cut = Scaled{fixed_coordinate(coordinate, bits), -bits}.value();
    if (std::isnormal(coordinate) && cut != coordinate && std::abs(coordinate) < 0x1p24F) {
        text += fmt::format(", floored to {} fraction bits,", bits);
    }
    // More digits than a float has: rounding must not carry the position over a texel's edge.
    return text + fmt::format(" * {} = {:.12g}", size, cut * size);
}

std::string float_text(u32 bits) {
    return fmt::format("{} (0x{:08x})", bits_as<float>(bits), bits);
}

/// "w0*v0 + w1*v1 ...", leaving out the taps without weight.
template <class Term>
std::string terms_text(const Footprint& taps, Term term) {
    std::string text;
    for (int tap = 0; tap < 4; ++tap) {
        if (taps.weight[tap] == 0) continue;
        text += fmt::format("{}{}*{}", text.empty() ? "" : " + ", taps.weight[tap], term(tap));
    }
    return text;
}

i32 stored_integer(TexelLayout layout, u32 bits) {
    return layout.is_signed_integer() ? sign_extend(bits, layout.channel_bytes)
                                      : static_cast<i32>(bits);
}

float tap_value(TexelLayout layout, u32 bits) {
    return bits_as<float>(point_channel(layout, ReadMode::normalized, bits, 0));
}

std::string explain_point(TexelLayout layout, ReadMode read_mode, u32 bits, int channel) {
    const u32 result = point_channel(layout, read_mode, bits, channel);
    const std::string stored = fmt::format("0x{:0{}x}", bits, 2 * layout.channel_bytes);
    if (layout.numeric == Numeric::floating) {
        return layout.channel_bytes == 2
                   ? fmt::format("{} is a half, widened exactly to {}", stored, float_text(result))
                   : fmt::format("{} is returned as stored: {}", stored, bits_as<float>(result));
    }
    const i64 value = layout.is_signed_integer() ? i64{stored_integer(layout, bits)} : i64{bits};
    if (read_mode == ReadMode::element)
        return fmt::format("{} is returned as the integer {}", stored, value);
    if (decodes_srgb(layout, read_mode, channel)) {
        return fmt::format("{} = {}; the sRGB table gives {}", stored, value, float_text(result));
    }
    const int one = (1 << (8 * layout.channel_bytes - (layout.is_signed_integer() ? 1 : 0))) - 1;
    return fmt::format("{} = {}; {} / {}{} = {}", stored, value, value, one,
                       value < -one ? ", limited to -1," : "", float_text(result));
}

std::string explain_normalized(TexelLayout layout, const Footprint& taps, const TapBits& bits,
                               u32 result) {
    const i32 sum = weighted_sum(layout, taps, bits);
    const i32 wide = widen_sum(layout, sum);
    const bool is_signed = layout.is_signed_integer();
    const char* widening = is_signed ? " * 32767/127" : " * 257";
    return fmt::format("{} = {}\n{}{} / 256 becomes {} in 16 bits; {} / {} = {}",
                       terms_text(taps, [&](int tap) { return stored_integer(layout, bits[tap]); }),
                       sum, sum, layout.channel_bytes == 1 ? widening : "", wide, wide,
                       is_signed ? 32767 : 65535, float_text(result));
}

/// Names the taps that make a blend NaN or infinite.
std::string explain_non_finite(TexelLayout layout, const Footprint& taps, const TapBits& bits,
                               u32 result) {
    std::string text;
    for (int tap = 0; tap < 4; ++tap) {
        const float value = tap_value(layout, bits[tap]);
        if (!tap_takes_part(taps, tap) || std::isfinite(value)) continue;
        text += fmt::format("{}{}*{}{}", text.empty() ? "" : " + ", taps.weight[tap], value,
                            taps.weight[tap] == 0 ? " (a weight rounded to 0 still counts)" : "");
    }
    return fmt::format("{} makes the blend {}", text, float_text(result));
}

std::string explain_aligned(TexelLayout layout, const Footprint& taps, const TapBits& bits,
                            u32 result) {
    const bool srgb = layout.numeric == Numeric::srgb;
    const AlignedTaps aligned = align_taps(layout, taps, bits);
    bool cut = false;
    const std::string terms = terms_text(taps, [&](int tap) {
        const float value = tap_value(layout, bits[tap]);
        cut |= Scaled{aligned.count[tap], aligned.exponent}.value() != value;
        return srgb ? fmt::format("sRGB({})", bits[tap]) : fmt::format("{}", value);
    });
    const std::string in_steps = terms_text(taps, [&](int tap) { return aligned.count[tap]; });
    const double sum = aligned.sum.value();
    const bool flushed = sum != 0 && bits_as<float>(result) == 0;
    const char* rounding = layout.channel_bytes == 4 ? "rounded to a float" : "rounded to a half";
    const std::string first = fmt::format("({}) / 256", terms);
    if (!srgb && !cut) {
        return fmt::format("{} = {:.10g}\n{}: {}", first, sum, flushed ? "too small" : rounding,
                           float_text(result));
    }
    return fmt::format("{}, {} steps of 2^{}:\n({}) / 256 steps = {:.10g}, {}: {}", first,
                       cut ? "with each tap cut to whole" : "in", aligned.exponent, in_steps, sum,
                       flushed ? "too small" : rounding, float_text(result));
}

}  // namespace

std::string explain_axis(const Sampler& sampler, Address requested, int size, float coordinate,
                         int bits) {
    const Address mode = effective_address(requested, sampler.normalized);
    const AxisTaps taps = axis_taps(sampler, requested, size, coordinate, bits);
    const bool linear = sampler.filter == Filter::linear;
    const int first = taps.unwrapped;
    std::string text = position_text(sampler, size, bits, coordinate);
    if (std::abs(first) == farthest_tap) {
        text += ": far outside";
    } else if (linear) {
        // Use border mode, because clamp mode would zero the fraction at an edge.
        const int fraction = axis_taps(sampler, Address::border, size, coordinate, bits).fraction;
        text += fmt::format("; less 0.5 is {} + {}/256: texels {} and {}", first, fraction, first,
                            first + 1);
    } else {
        text += fmt::format(": in texel {}", first);
    }
    if (first >= 0 && first < (linear ? size - 1 : size)) return text;

    text += fmt::format("; {}", name_of(mode));
    if (mode != requested)
        text += fmt::format(" ({} needs normalized coordinates)", name_of(requested));
    text += " gives " + index_text(taps.index[0]);
    if (linear && taps.index[1] != taps.index[0]) text += " and " + index_text(taps.index[1]);
    return text;
}

std::string explain_blend(TexelLayout layout, const Sampler& sampler, const Footprint& taps,
                          const Words (&stored)[4], int channel) {
    if (channel < 0 || channel >= layout.channels)
        return "the format lacks this channel: it reads as 0";
    if (sampler.filter == Filter::point) {
        return explain_point(layout, sampler.read_mode, stored[0].word[channel], channel);
    }
    const TapBits bits{stored[0].word[channel], stored[1].word[channel], stored[2].word[channel],
                       stored[3].word[channel]};
    const u32 result = linear_channel(layout, taps, bits, channel);
    if (!std::isfinite(bits_as<float>(result)))
        return explain_non_finite(layout, taps, bits, result);
    if (layout.numeric == Numeric::floating ||
        decodes_srgb(layout, ReadMode::normalized, channel)) {
        return explain_aligned(layout, taps, bits, result);
    }
    return explain_normalized(layout, taps, bits, result);
}

}  // namespace texscope
