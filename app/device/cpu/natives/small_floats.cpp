#include "device/cpu/natives/small_floats.h"

#include <algorithm>
#include <cmath>

namespace texscope::cpu {
namespace {

struct Fields {
    int exponent_bits, fraction_bits;
    /// Without one, the largest exponent holds numbers too, and only all ones is NaN.
    bool has_infinity = true;

    int bias() const { return (1 << (exponent_bits - 1)) - 1; }
    u32 sign() const { return 1U << (exponent_bits + fraction_bits); }
    u32 nan() const { return sign() - 1; }
    u32 largest() const { return has_infinity ? nan() - (1U << fraction_bits) : nan() - 1; }
};

Fields fields_of(SmallFloat format) {
    constexpr Fields all[] = {{5, 10}, {8, 7}, {4, 3, false}, {5, 2}, {8, 10}, {8, 23}};
    return all[static_cast<int>(format)];
}

/// Of a finite number. It is beyond Fields::largest if the number is too large.
u64 rounded_magnitude(u64 double_bits, const Fields& fields, Rounding rounding) {
    const bool is_negative = double_bits >> 63 != 0;
    const int stored_exponent = static_cast<int>(double_bits >> 52 & 0x7ff);
    const u64 digits =
        (double_bits & ((u64{1} << 52) - 1)) | (stored_exponent != 0 ? u64{1} << 52 : 0);
    const int exponent = stored_exponent - 1023 + fields.bias();
    const int dropped = std::min(52 - fields.fraction_bits + std::max(1 - exponent, 0), 60);
    const u64 step = u64{1} << dropped;
    u64 push = 0;
    if (rounding == Rounding::nearest) push = step / 2 - 1 + (digits >> dropped & 1);
    if (rounding == Rounding::nearest_away) push = step / 2;
    if (rounding == (is_negative ? Rounding::down : Rounding::up)) push = step - 1;
    // A carry out of the fraction raises the exponent.
    return ((digits + push) >> dropped) +
           (static_cast<u64>(std::max(exponent - 1, 0)) << fields.fraction_bits);
}

}  // namespace

float widen_small_float(u32 bits, SmallFloat format) {
    const Fields fields = fields_of(format);
    const u32 magnitude = bits & fields.nan();
    if (magnitude > fields.largest() + (fields.has_infinity ? 1 : 0))
        return bits_as<float>(0x7fffffffU);
    const int exponent = static_cast<int>(magnitude >> fields.fraction_bits);
    const u32 digits = magnitude - (std::max(exponent - 1, 0) << fields.fraction_bits);
    const float size =
        magnitude > fields.largest()
            ? INFINITY
            : std::ldexp(static_cast<float>(digits),
                         std::max(exponent, 1) - fields.bias() - fields.fraction_bits);
    return (bits & fields.sign()) != 0 ? -size : size;
}

u32 narrow_to_small_float(double value, const NarrowOptions& options) {
    const Fields fields = fields_of(options.format);
    // A tf32 is kept as a float.
    const int padding = options.format == SmallFloat::tf32 ? 13 : 0;
    if (std::isnan(value)) return fields.nan() << padding;
    const bool is_negative = std::signbit(value);
    const bool rounds_inwards = options.rounding == Rounding::zero ||
                                options.rounding == (is_negative ? Rounding::up : Rounding::down);
    const bool stays_finite = options.stays_finite || (rounds_inwards && !std::isinf(value));
    const u64 magnitude =
        std::min<u64>(rounded_magnitude(bits_as<u64>(value), fields, options.rounding),
                      fields.largest() + (stays_finite ? 0 : 1));
    return (static_cast<u32>(magnitude) | (is_negative ? fields.sign() : 0)) << padding;
}

}  // namespace texscope::cpu
