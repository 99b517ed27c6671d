// Arithmetic on floats of every width. Halves are computed in a wider type and rounded once.
#include <cmath>

#include "core/text.h"
#include "device/cpu/translate/emitter.h"

namespace texscope::cpu {
namespace {

using RoundedOperation = RoundedOptions::Operation;

u64 sign_bit(Value value) { return u64{1} << (value.bits() - 1); }

/// The sum, with its last bit set if it is not exact. It can then be rounded again without harm.
Value sum_rounded_to_odd(Value a, Value b) {
    const Value sum = a + b;
    const Value of_b = sum - a;
    const Value error = (a - (sum - of_b)) + (b - of_b);
    const Value bits = sum.as_integer();
    const Value towards_zero = bits - ((bits ^ error.as_integer()) >> 63);
    return select(compare(LLVMRealONE, error, error.with_real(0)), towards_zero | 1, bits)
        .as_float();
}

/// Floats go through doubles, as changing the processor's rounding mode is slow. A double has more
/// than twice the digits, so a quotient or a root never seems exact when it is not.
Value round_as_told(Emitter& e, RoundedOperation operation, std::vector<Value> operands) {
    const Rounding rounding = rounding_of(e);
    if (operands[0].bits() == 64)
        return e
            .compute(natives::rounded, as_detail(RoundedOptions{operation, rounding}), operands, 64)
            .as_float();
    for (Value& operand : operands) operand = operand.converted(LLVMFPExt, 64, true);
    const Value a = operands[0];
    const Value last = operands.back();
    if (operation == RoundedOperation::root)
        return directed_float(intrinsic("llvm.sqrt", {a}), rounding);
    if (operation == RoundedOperation::divide) return directed_float(a / last, rounding);
    if (operation == RoundedOperation::multiply) return directed_float(a * last, rounding);
    const Value first = operation == RoundedOperation::fma ? a * operands[1] : a;
    // Rounded down, a sum that cancels is -0.
    return directed_float(rounding == Rounding::down ? -sum_rounded_to_odd(-first, -last)
                                                     : sum_rounded_to_odd(first, last),
                          rounding);
}

/// Within one unit of the last place.
Value power_of_two(Value x) {
    x = select(compare(LLVMRealOLT, x, x.with_real(-160)), x.with_real(-160), x);
    x = select(compare(LLVMRealOGT, x, x.with_real(160)), x.with_real(160), x);
    // The sum has the nearest whole number in its low bits.
    const Value shifted = x + x.with_real(0x1.8p23);
    const Value rest = x - (shifted - x.with_real(0x1.8p23));
    // Taylor's series, with its higher terms in pairs so that fewer steps wait for each other.
    const auto term = [&](int n) { return x.with_real(std::pow(M_LN2, n) / std::tgamma(n + 1)); };
    const auto fma = [](Value a, Value b, Value c) { return intrinsic("llvm.fma", {a, b, c}); };
    const auto pair = [&](int n) { return fma(term(n + 1), rest, term(n)); };
    const Value square = rest * rest;
    const Value higher = fma(fma(pair(6), square, pair(4)), square, pair(2));
    const Value series = fma(fma(higher, rest, term(1)), rest, term(0));
    // In two steps, as the factor alone may not fit a float.
    const Value exponents = (shifted.as_integer() + 254) & 511;
    return series * ((exponents >> 1) << 23).as_float() *
           ((exponents - (exponents >> 1)) << 23).as_float();
}

/// NaN counts as missing unless the instruction says otherwise, and -0 is below +0.
Value extreme(Emitter& e, Value a, Value b) {
    const Value signs = (a.as_integer() ^ b.as_integer()) & sign_bit(a);
    if (e.has("abs")) {
        a = intrinsic("llvm.fabs", {a});
        b = intrinsic("llvm.fabs", {b});
    }
    const bool is_minimum = e.is("min");
    const Value of_equals =
        is_minimum ? a.as_integer() | b.as_integer() : a.as_integer() & b.as_integer();
    const Value takes_a =
        compare(is_minimum ? LLVMRealOLT : LLVMRealOGT, a, b) | is_nan(e.has("NaN") ? a : b);
    const Value chosen =
        select(compare(LLVMRealOEQ, a, b), of_equals.as_float(), select(takes_a, a, b));
    return e.has("xorsign") ? (chosen.as_integer() | signs).as_float() : chosen;
}

Value from_library(Emitter& e, std::string_view name, const std::vector<Value>& operands) {
    const std::optional<u16> function = library_function(name);
    if (!function) e.refuse();
    const int bits = operands[0].bits();
    return e
        .compute(natives::call_library, as_detail(LibraryOptions{*function, bits == 64}), operands,
                 bits)
        .as_float();
}

Value reciprocal(Emitter& e, Value value) {
    // For doubles, the quick forms work on the upper word alone.
    const bool is_rough = value.bits() == 64 && e.has("approx") && e.has("ftz");
    const auto cut = [&](Value whole) {
        return is_rough ? (whole.as_integer() & ~u64{0xffffffff}).as_float() : whole;
    };
    value = cut(value);
    if (rounding_of(e) != Rounding::nearest)
        return round_as_told(e, RoundedOperation::divide, {value.with_real(1), value});
    return cut(value.with_real(1) / (e.is("rsqrt") ? intrinsic("llvm.sqrt", {value}) : value));
}

/// A GPU leaves the sign of a double's NaN alone.
Value with_new_sign(Value value, Value changed) {
    return value.bits() == 64 ? select(is_nan(value), value, changed) : changed;
}

/// A GPU first turns the angle into revolutions, rounding towards zero. For large angles that is
/// most of its error.
Value within_one_turn(Value angle) {
    const Value wide = angle.converted(LLVMFPExt, 64, true);
    const Value turns =
        directed_float(wide * wide.with_real(static_cast<float>(0.5 / M_PI)), Rounding::zero);
    return (turns - intrinsic("llvm.nearbyint", {turns})) * turns.with_real(2 * M_PI);
}

Value of_one(Emitter& e, Value a) {
    if (e.is("neg")) return with_new_sign(a, -a);
    if (e.is("abs")) return with_new_sign(a, intrinsic("llvm.fabs", {a}));
    if (e.is("rcp rsqrt")) return reciprocal(e, a);
    if (e.is("sqrt"))
        return rounding_of(e) == Rounding::nearest ? intrinsic("llvm.sqrt", {a})
                                                   : round_as_told(e, RoundedOperation::root, {a});
    if (e.is("ex2") && a.bits() == 32) return power_of_two(a);
    if (e.is("sin cos")) return from_library(e, e.instruction().opcode, {within_one_turn(a)});
    if (e.is("tanh")) return from_library(e, "tanh", {a});
    if (!e.is("lg2")) e.refuse();
    return from_library(e, "log2", {a});
}

Value of_two(Emitter& e, Value a, Value b) {
    if (e.is("min max")) return extreme(e, a, b);
    if (e.is("copysign")) return intrinsic("llvm.copysign", {b, a});
    if (!e.is("add sub mul div")) e.refuse();
    if (rounding_of(e) != Rounding::nearest)
        return round_as_told(e,
                             e.is("mul")
                                 ? RoundedOperation::multiply
                                 : (e.is("div") ? RoundedOperation::divide : RoundedOperation::add),
                             {a, e.is("sub") ? with_new_sign(b, -b) : b});
    if (e.is("div")) return e.has("approx") ? a * flushed(b.with_real(1) / b) : a / b;
    return e.is("mul") ? a * b : (e.is("add") ? a + b : a - b);
}

Value operate(Emitter& e, const FloatType& type, std::vector<Value> operands) {
    // texscope's own opcode, with which its headers call the C library where there is no toolkit.
    if (e.is("libm")) return from_library(e, e.instruction().modifiers[0], operands);
    const bool is_small = type.bits < 32;
    if (is_small && (e.is("fma") || (type.format == SmallFloat::bfloat && e.is("mul")))) {
        for (Value& operand : operands) operand = operand.converted(LLVMFPExt, 64, true);
    }
    if (operands.size() == 1) return of_one(e, operands[0]);
    if (operands.size() == 2) return of_two(e, operands[0], operands[1]);
    if (!e.is("fma mad")) e.refuse();
    if (is_small) return sum_rounded_to_odd(operands[0] * operands[1], operands[2]);
    return rounding_of(e) == Rounding::nearest ? intrinsic("llvm.fma", operands)
                                               : round_as_told(e, RoundedOperation::fma, operands);
}

/// With .ftz, a result is also flushed if it only reaches the smallest normal number by being
/// rounded as a denormal. Twice the result is not rounded so, and tells those apart.
Value operate_and_flush(Emitter& e, const FloatType& type, std::vector<Value> operands) {
    const Value value = operate(e, type, operands);
    if (!e.has("ftz") || !e.is("mul div fma mad") || e.has("approx") || e.has("full")) return value;
    if (type.bits == 16) return zero_if_below(value, value, 0x1p-14 * (1 - 0x1p-12));
    operands[0] = operands[0] + operands[0];
    if (operands.size() == 3) operands[2] = operands[2] + operands[2];
    return zero_if_below(value, operate(e, type, operands), 0x1p-125);
}

/// The bits of a half or a bfloat16, with a denormal as a zero of its sign.
Value flushed_small(Value bits, SmallFloat format) {
    return select(is_equal(bits & (format == SmallFloat::half ? 0x7c00 : 0x7f80), 0), bits & 0x8000,
                  bits);
}

Value finish(Emitter& e, const FloatType& type, Value value) {
    if (e.has("sat")) value = saturated(value);
    if (e.has("relu"))
        value = select(compare(LLVMRealUGT, value, value.with_real(0)), value, value.with_real(0));
    if (type.bits < 32) {
        const Value bits = narrow(e, value, {type.format, Rounding::nearest, false});
        return e.has("ftz") ? flushed_small(bits, type.format) : bits;
    }
    if (e.has("ftz")) value = flushed(value);
    return (e.result_shows_bits() && !e.is("copysign") ? with_canonical_nan(value) : value)
        .as_integer();
}

}  // namespace

Rounding rounding_of(const Emitter& e) {
    if (e.has("rz") || e.has("rzi")) return Rounding::zero;
    if (e.has("rm") || e.has("rmi")) return Rounding::down;
    if (e.has("rp") || e.has("rpi")) return Rounding::up;
    return e.has("rna") ? Rounding::nearest_away : Rounding::nearest;
}

Value directed_float(Value wide, Rounding rounding) {
    const Value nearest = wide.converted(LLVMFPTrunc, 32, true);
    if (rounding == Rounding::nearest) return nearest;
    const Value bits = nearest.as_integer();
    const Value size = intrinsic("llvm.fabs", {wide});
    const Value rounded_size = intrinsic("llvm.fabs", {nearest.converted(LLVMFPExt, 64, true)});
    const Value inwards = select(compare(LLVMRealOGT, rounded_size, size), bits - 1, bits);
    if (rounding == Rounding::zero) return inwards.as_float();
    const Value outwards = select(compare(LLVMRealOLT, rounded_size, size), bits + 1, bits);
    const Value is_negative = is_less(bits, bits.with_integer(0), true);
    return (rounding == Rounding::down ? select(is_negative, outwards, inwards)
                                       : select(is_negative, inwards, outwards))
        .as_float();
}

Value zero_if_below(Value value, Value size, double limit) {
    return select(compare(LLVMRealOLT, intrinsic("llvm.fabs", {size}), size.with_real(limit)),
                  (value.as_integer() & sign_bit(value)).as_float(), value);
}

Value flushed(Value value) {
    const Value bits = value.as_integer();
    const u64 exponent = value.bits() == 32 ? 0x7f800000 : u64{0x7ff} << 52;
    return select(is_equal(bits & exponent, 0), bits & sign_bit(value), bits).as_float();
}

Value saturated(Value value) {
    const Value raised =
        select(compare(LLVMRealOGT, value, value.with_real(0)), value, value.with_real(0));
    return select(compare(LLVMRealOLT, raised, value.with_real(1)), raised, value.with_real(1));
}

Value with_canonical_nan(Value value) {
    if (value.bits() != 32) return value;
    return select(is_nan(value), value.ir().word(0x7fffffff), value.as_integer()).as_float();
}

std::optional<FloatType> float_type_named(std::string_view type) {
    const int count = type.ends_with("x2") ? 2 : 1;
    if (count == 2) type.remove_suffix(2);
    if (type == "f16") return FloatType{16, count, SmallFloat::half};
    if (type == "bf16") return FloatType{16, count, SmallFloat::bfloat};
    if (type == "e4m3") return FloatType{8, count, SmallFloat::e4m3};
    if (type == "e5m2") return FloatType{8, count, SmallFloat::e5m2};
    if (count == 2 || !is_one_of(type, "f32 f64 tf32")) return std::nullopt;
    return FloatType{type == "f64" ? 64 : 32, 1,
                     type == "tf32" ? SmallFloat::tf32 : SmallFloat::single};
}

std::vector<Value> read_floats(Emitter& e, const ptx::Operand& source, const FloatType& type) {
    if (type.bits >= 32) {
        const Value value = e.read_float(source, type.bits);
        // Two to the power of a denormal is 1 either way.
        return {e.has("ftz") && !e.is("ex2") && (type.bits == 32 || e.has("approx"))
                    ? flushed(value)
                    : value};
    }
    const Value packed = e.read(source, type.bits * type.count).resized(32);
    std::vector<Value> values;
    for (int i = 0; i < type.count; ++i) {
        const Value bits = (packed >> i * type.bits) & ((1U << type.bits) - 1);
        const bool flushes = e.has("ftz") && !e.is("cvt");
        values.push_back(widen(e, flushes ? flushed_small(bits, type.format) : bits, type.format));
    }
    return values;
}

bool translate_float(Emitter& e) {
    const std::optional<FloatType> type = float_type_named(e.instruction().type());
    if (!type || !e.is("add sub mul fma mad div rcp sqrt rsqrt neg abs min max copysign sin cos "
                       "lg2 ex2 tanh libm"))
        return false;
    if (e.operand_count() < 2 || e.operand_count() > 4) e.refuse();
    std::vector<std::vector<Value>> operands(type->count);
    for (std::size_t i = 1; i < e.operand_count(); ++i) {
        for (int part = 0; const Value& value : read_floats(e, e.operand(i), *type))
            operands[part++].push_back(value);
    }
    Value packed = finish(e, *type, operate_and_flush(e, *type, operands[0]));
    if (type->count == 2)
        packed = packed | finish(e, *type, operate_and_flush(e, *type, operands[1])) << 16;
    e.result(packed);
    return true;
}

}  // namespace texscope::cpu
