#include <cfenv>
#include <cmath>

#include "device/cpu/natives/small_floats.h"
#include "device/cpu/texture/lane_loops.h"

namespace texscope::cpu {
namespace {

TEXSCOPE_VECTOR_CODE void widen_halves(Row& row) {
    TEXSCOPE_EVERY_LANE(lane) row.lane[lane] = widen_half(row.lane[lane]);
}

/// float_to_half without branches.
TEXSCOPE_VECTOR_CODE void narrow_to_halves(Row& row) {
    TEXSCOPE_EVERY_LANE(lane) {
        const u32 magnitude = row.lane[lane] & 0x7fffffff;
        const u32 denormal =
            __builtin_bit_cast(u32, __builtin_bit_cast(float, magnitude) + 0.5F) & 0x7ff;
        const u32 normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
        const u32 size = magnitude < 0x38800000 ? denormal : (normal < 0x7c00 ? normal : 0x7c00);
        row.lane[lane] = magnitude > 0x7f800000 ? 0x7fff : size | (row.lane[lane] >> 16 & 0x8000);
    }
}

/// In doubles, and with enough terms that nearly every result is the nearest float.
TEXSCOPE_VECTOR_CODE void raise_two(float* values) {
    TEXSCOPE_EVERY_LANE(lane) {
        const float raised = values[lane] < -160.0F ? -160.0F : values[lane];
        const double x = raised > 160.0F ? 160.0F : raised;
        // The sum has the nearest whole number in its low bits.
        const double shifted = x + 0x1.8p52;
        const double rest = (x - (shifted - 0x1.8p52)) * M_LN2;
        double series = 1.0 / 362880;
#pragma GCC unroll 9
        for (const double factorial : {40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0})
            series = series * rest + 1 / factorial;
        values[lane] = static_cast<float>(
            series * __builtin_bit_cast(double, (__builtin_bit_cast(u64, shifted) + 1023) << 52));
    }
}

template <class Real>
TEXSCOPE_SHARED void operate_on_lanes(Context& context, RoundedOptions::Operation operation) {
    using enum RoundedOptions::Operation;
    Real* const a = context.operand<Real>(0);
    const Real* const b = context.operand<Real>(2);
    const Real* const c = context.operand<Real>(4);
    switch (operation) {
        case add: TEXSCOPE_EVERY_LANE(lane) a[lane] += b[lane]; break;
        case multiply: TEXSCOPE_EVERY_LANE(lane) a[lane] *= b[lane]; break;
        case fma: TEXSCOPE_EVERY_LANE(lane) a[lane] = std::fma(a[lane], b[lane], c[lane]); break;
        case divide: TEXSCOPE_EVERY_LANE(lane) a[lane] /= b[lane]; break;
        case root: TEXSCOPE_EVERY_LANE(lane) a[lane] = std::sqrt(a[lane]); break;
        case from_signed:
        case from_unsigned:
            for (int lane = 0; lane < warp_size; ++lane) {
                const u64 whole = context.operand<u64>(0)[lane];
                // Both halves are exact, so only their sum is rounded.
                const i64 high = operation == from_signed ? static_cast<i64>(whole) >> 32
                                                          : static_cast<i64>(whole >> 32);
                a[lane] =
                    static_cast<Real>(static_cast<double>(high) * 0x1p32 +
                                      static_cast<double>(static_cast<i64>(whole & 0xffffffff)));
            }
    }
}

/// Apart, so that the compiler cannot move its arithmetic past a change of the rounding mode.
TEXSCOPE_VECTOR_CODE __attribute__((noinline)) void operate_in_mode(Context& context,
                                                                    RoundedOptions options) {
    options.is_double ? operate_on_lanes<double>(context, options.operation)
                      : operate_on_lanes<float>(context, options.operation);
}

}  // namespace

void natives::divide(Context& context, u32 lanes, u32 is_signed) {
    for_each_lane(lanes, [&](int lane) {
        u64& a = context.operand<u64>(0)[lane];
        u64& b = context.operand<u64>(2)[lane];
        u64 quotient = ~u64{0};
        if (b != 0 && is_signed == 0) quotient = a / b;
        if (b != 0 && is_signed != 0)
            quotient = b == ~u64{0} ? 0 - a : static_cast<i64>(a) / static_cast<i64>(b);
        b = b != 0 ? a - quotient * b : quotient;
        a = quotient;
    });
}

void natives::find_nth_bit(Context& context, u32 lanes, u32 /*detail*/) {
    for_each_lane(lanes, [&](int lane) {
        const u32 bits = context.rows[0].lane[lane];
        const i64 offset = context.operand<i32>(4)[lane];
        u32 position = context.rows[2].lane[lane];
        for (i64 left = std::abs(offset); position < 32 && left > 0;) {
            left -= bits >> position & 1;
            if (left > 0) position += offset > 0 ? 1 : -1;
        }
        context.rows[0].lane[lane] = position < 32 && (bits >> position & 1) != 0 ? position : ~0U;
    });
}

void natives::widen(Context& context, u32 lanes, u32 format) {
    Row& row = context.rows[0];
    if (static_cast<SmallFloat>(format) == SmallFloat::half) return widen_halves(row);
    for_each_lane(lanes, [&](int lane) {
        row.lane[lane] =
            bits_as<u32>(widen_small_float(row.lane[lane], static_cast<SmallFloat>(format)));
    });
}

void natives::narrow(Context& context, u32 lanes, u32 options) {
    for_each_lane(lanes, [&](int lane) {
        context.rows[2].lane[lane] = narrow_to_small_float(context.operand<double>(0)[lane],
                                                           bits_as<NarrowOptions>(options));
    });
}

void natives::narrow_to_half(Context& context, u32 /*lanes*/, u32 /*detail*/) {
    narrow_to_halves(context.rows[0]);
}

void natives::rounded(Context& context, u32 /*lanes*/, u32 options) {
    constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    std::fesetround(modes[static_cast<int>(bits_as<RoundedOptions>(options).rounding)]);
    operate_in_mode(context, bits_as<RoundedOptions>(options));
    std::fesetround(FE_TONEAREST);
}

void natives::power_of_two(Context& context, u32 /*lanes*/, u32 /*detail*/) {
    raise_two(context.operand<float>(0));
}

}  // namespace texscope::cpu
