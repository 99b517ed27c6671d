#include "core/sampler/gradients/short_float.h"

#include <algorithm>
#include <cmath>

namespace texscope::short_float {
namespace {

/// Where results saturate.
constexpr Short infinite = 0x1p128;

bool counts_as_infinite(float value) { return std::abs(value) >= 0x1p97F; }
double without_nan(float value) { return std::isnan(value) ? 0 : value; }
double cut_to(double value, double step) { return std::trunc(value / step) * step; }
Short cut(double value) {
    return std::clamp(cut_to(value, last_place(value)), -infinite, infinite);
}
int digits(Short value) { return static_cast<int>(std::abs(value) / last_place(value)); }

/// Both are first cut to `precision` times the larger one's last place.
Short aligned_sum(double a, double b, double precision) {
    const double step = last_place(std::max(std::abs(a), std::abs(b))) * precision;
    return cut(cut_to(a, step) + cut_to(b, step));
}

}  // namespace

Short shortened(float value) {
    return counts_as_infinite(value) ? std::copysign(infinite, value) : cut(without_nan(value));
}

Short difference(float to, float from) {
    if (counts_as_infinite(to) || counts_as_infinite(from))
        return without_nan(to) >= without_nan(from) ? infinite : -infinite;
    return aligned_sum(without_nan(to), -without_nan(from), 0x1p-15);
}

double last_place(Short value) { return value == 0 ? 1 : std::ldexp(1.0, std::ilogb(value) - 9); }

Short add(Short a, Short b) { return aligned_sum(a, b, 0.5); }

Short multiply(Short a, Short b) {
    if (a == 0 || b == 0) return 0;
    if (std::max(std::abs(a), std::abs(b)) == infinite) return std::copysign(infinite, a * b);
    // The multiplier leaves out the products of bits below an eighth of the last place, and adds
    // seven eighths for them.
    int eighths = 7;
    for (int bit = 0; bit < 10; ++bit) eighths += (digits(b) >> bit & 1) * (digits(a) << bit >> 6);
    return std::copysign(cut(64 * eighths * last_place(a) * last_place(b)), a * b);
}

Short scale(Short value, double factor) {
    if (value == 0) return 0;
    // Half a place is added to `value` in the constant's first bit.
    return cut(value * factor + std::ldexp(last_place(value), std::ilogb(factor) - 1));
}

int logarithm(Short value) {
    if (value == 0) return -128 * 256;
    // From a table of the first eight fraction bits, each entry taken at its middle.
    const int entry = digits(value) / 2 - 256;
    const auto fraction =
        entry == 0 ? 0 : static_cast<int>(256 * std::log2(1 + (entry + 0.5) / 256) + 0.47);
    return std::min(256 * std::ilogb(value) + std::min(fraction, 255), 32 * 256 - 1);
}

}  // namespace texscope::short_float
