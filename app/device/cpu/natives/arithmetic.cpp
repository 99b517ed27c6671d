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

/// Apart, so that the compiler cannot move its arithmetic past a change of the rounding mode.
__attribute__((noinline)) void operate_in_mode(Context& context, u32 lanes,
                                               RoundedOptions::Operation operation) {
    using enum RoundedOptions::Operation;
    for_each_lane(lanes, [&](int lane) {
        double& a = context.operand<double>(0)[lane];
        const double b = context.operand<double>(2)[lane];
        const auto whole = bits_as<u64>(a);
        switch (operation) {
            case add: a += b; break;
            case multiply: a *= b; break;
            case fma: a = std::fma(a, b, context.operand<double>(4)[lane]); break;
            case divide: a /= b; break;
            case root: a = std::sqrt(a); break;
            case from_signed: a = static_cast<double>(static_cast<i64>(whole)); break;
            // Both halves are exact, so only their sum is rounded.
            case from_unsigned:
                a = std::fma(static_cast<double>(static_cast<i64>(whole >> 32)), 0x1p32,
                             static_cast<double>(static_cast<i64>(whole & 0xffffffff)));
        }
    });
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

void natives::rounded(Context& context, u32 lanes, u32 options) {
    constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    std::fesetround(modes[static_cast<int>(bits_as<RoundedOptions>(options).rounding)]);
    operate_in_mode(context, lanes, bits_as<RoundedOptions>(options).operation);
    std::fesetround(FE_TONEAREST);
}

}  // namespace texscope::cpu
