#include <cmath>

#include "device/cpu/translate/emitter.h"

namespace texscope::cpu {
namespace {

struct IntegerType {
    int bits;
    bool is_signed;

    u64 highest() const { return ~u64{0} >> (64 - bits + (is_signed ? 1 : 0)); }
    u64 lowest() const { return is_signed ? ~highest() : 0; }
};

IntegerType integer_type_named(Emitter& e, std::string_view name) {
    const std::optional<u64> bits =
        ptx::Operand{ptx::Operand::Kind::number, std::string(name.substr(name.empty() ? 0 : 1))}
            .bits();
    if (!bits || *bits < 2 || *bits > 64) e.refuse();
    return {static_cast<int>(*bits), name[0] == 's'};
}

/// The result keeps the width of `value`.
Value clamped(Value value, IntegerType from, IntegerType to) {
    if (from.is_signed && (!to.is_signed || to.bits < from.bits))
        value = maximum(value, value.with_integer(to.lowest()), true);
    if (to.highest() < from.highest())
        value = minimum(value, value.with_integer(to.highest()), from.is_signed);
    return value;
}

Value rounded_to_whole(Emitter& e, Value value) {
    constexpr const char* intrinsics[] = {"llvm.nearbyint", "llvm.trunc", "llvm.floor", "llvm.ceil",
                                          "llvm.round"};
    return intrinsic(intrinsics[static_cast<int>(rounding_of(e))], {value});
}

Value float_to_integer(Emitter& e, Value value, IntegerType to) {
    if (rounding_of(e) != Rounding::zero) value = rounded_to_whole(e, value);
    const Value lowest = value.with_real(to.is_signed ? -std::ldexp(1, to.bits - 1) : 0);
    const Value beyond = value.with_real(std::ldexp(1, to.bits - (to.is_signed ? 1 : 0)));
    const Value raised = select(compare(LLVMRealOGT, value, lowest), value, lowest);
    const Value whole = raised.converted(to.is_signed || to.bits < 32 ? LLVMFPToSI : LLVMFPToUI,
                                         std::max(to.bits, 32), false);
    const Value limited =
        select(compare(LLVMRealOLT, raised, beyond), whole, whole.with_integer(to.highest()));
    const u64 for_nan = value.bits() == 64 || to.bits == 64 ? u64{1} << (to.bits - 1) : 0;
    return select(is_nan(value), whole.with_integer(for_nan), limited).resized(to.bits);
}

/// For a narrower type, the result is a double that rounds as the integer would.
Value integer_to_float(Emitter& e, Value value, IntegerType from, const FloatType& to) {
    const LLVMOpcode cast = from.is_signed || from.bits < 32 ? LLVMSIToFP : LLVMUIToFP;
    value = value.resized(std::max(from.bits, 32), from.is_signed);
    if (to.bits >= 32 && rounding_of(e) == Rounding::nearest)
        return value.converted(cast, to.bits, true);
    if (from.bits < 64) return value.converted(cast, 64, true);
    if (to.bits == 64) {
        using Operation = RoundedOptions::Operation;
        const RoundedOptions options{
            from.is_signed ? Operation::from_signed : Operation::from_unsigned, rounding_of(e)};
        return e.compute(natives::rounded, as_detail(options), {value}, 64).as_float();
    }
    // The bits that a double has no room for only say whether anything is there.
    const Value is_long = is_nonzero(from.is_signed ? (value + (u64{1} << 53)) >> 54 : value >> 53);
    const Value sticky = (value | ((value & 0x7ff) + 0x7ff)) & ~u64{0x7ff};
    return select(is_long, sticky, value).converted(cast, 64, true);
}

/// Unlike a float's, a double's NaN keeps its sign and its first digits.
Value shortened_nan(Value nan, SmallFloat format) {
    const Value top = (nan.as_integer() >> 32).resized(32);
    const Value sign = top >> 16 & 0x8000;
    return format == SmallFloat::half ? sign | 0x7e00 | (top >> 10 & 0x3ff)
                                      : sign | 0x7fc0 | (top >> 13 & 0x7f);
}

/// The bits of `value` in the type.
Value float_as(Emitter& e, Value value, const FloatType& to) {
    if (e.has("sat")) value = saturated(value);
    if (e.has("relu"))
        value = select(compare(LLVMRealUGT, value, value.with_real(0)), value, value.with_real(0));
    if (to.bits == 64 && e.has("ftz")) value = with_canonical_nan(value);
    if (to.bits == 64)
        return (value.bits() == 64 ? value : value.converted(LLVMFPExt, 64, true)).as_integer();
    if (to.format != SmallFloat::single) {
        const Value bits = narrow(e, value, {to.format, rounding_of(e), e.has("satfinite")});
        if (value.bits() == 64 && to.bits == 16)
            return select(is_nan(value), shortened_nan(value, to.format), bits);
        return e.has("rna") ? select(is_nan(value), value.as_integer() & 0xffffe000, bits) : bits;
    }
    if (value.bits() == 32) {
        if (e.result_shows_bits()) value = with_canonical_nan(value);
    } else {
        // With .ftz, a value is flushed even if rounding it as a denormal gives a normal number.
        if (e.has("ftz"))
            value = zero_if_below(value, directed_float(value + value, rounding_of(e)), 0x1p-125);
        value = directed_float(value, rounding_of(e));
    }
    return (e.has("ftz") ? flushed(value) : value).as_integer();
}

void convert_floats(Emitter& e, const FloatType& from, const FloatType& to) {
    std::vector<Value> values = read_floats(e, e.operand(e.operand_count() - 1), from);
    if (e.operand_count() == 3) values.push_back(read_floats(e, e.operand(1), from)[0]);
    if (std::ssize(values) != to.count) e.refuse();
    // A bfloat16 is the upper half of a float, NaNs too.
    if (from.format == SmallFloat::bfloat && to.bits == 32 && !e.has("ftz"))
        return e.result(values[0]);
    Value packed;
    for (int i = 0; Value value : values) {
        if (!e.instruction().modifier_among("rni rzi rmi rpi").empty())
            value = rounded_to_whole(e, value);
        const Value bits = float_as(e, value, to) << i++ * to.bits;
        packed = packed ? packed | bits : bits;
    }
    e.result(packed);
}

/// Two words are saturated and packed, below what a third holds.
void pack(Emitter& e) {
    const std::vector<std::string>& modifiers = e.instruction().modifiers;
    if (modifiers.size() < 4) e.refuse();
    const IntegerType to = integer_type_named(e, modifiers[2]);
    if (to.bits > 16) e.refuse();
    const auto field = [&](std::size_t index) {
        return clamped(e.read(index, 32), {32, true}, to) & ((1U << to.bits) - 1);
    };
    const Value both = field(1) << to.bits | field(2);
    e.result(to.bits == 16 ? both : both | e.read(3, 32) << 2 * to.bits);
}

}  // namespace

Value widen(Emitter& e, Value bits, SmallFloat format) {
    if (format == SmallFloat::bfloat) return (bits << 16).as_float();
    return e.compute(natives::widen, static_cast<u32>(format), {bits}, 32).as_float();
}

Value narrow(Emitter& e, Value value, const NarrowOptions& options) {
    if (value.bits() == 32 && options.format == SmallFloat::half &&
        options.rounding == Rounding::nearest && !options.stays_finite)
        return e.compute(natives::narrow_to_half, 0, {value}, 32);
    return e.compute(natives::narrow, as_detail(options),
                     {value.bits() == 64 ? value : value.converted(LLVMFPExt, 64, true)}, 32, 2);
}

bool translate_conversion(Emitter& e) {
    if (!e.is("cvt")) return false;
    if (e.has("pack")) {
        pack(e);
        return true;
    }
    std::vector<std::string_view> types;
    for (const std::string& modifier : e.instruction().modifiers) {
        if (float_type_named(modifier) || ptx::type_bytes(modifier) > 0)
            types.emplace_back(modifier);
    }
    if (types.size() != 2) e.refuse();
    const std::optional<FloatType> real_to = float_type_named(types[0]);
    const std::optional<FloatType> real_from = float_type_named(types[1]);
    if (real_to && real_from) {
        convert_floats(e, *real_from, *real_to);
    } else if (real_from) {
        const IntegerType to = integer_type_named(e, types[0]);
        e.result(float_to_integer(e, read_floats(e, e.operand(1), *real_from)[0], to),
                 to.is_signed);
    } else {
        const IntegerType from = integer_type_named(e, types[1]);
        const Value value = e.read(1, from.bits);
        if (real_to) {
            const Value real = integer_to_float(e, value, from, *real_to);
            e.result(real.bits() == real_to->bits && !e.has("sat") ? real
                                                                   : float_as(e, real, *real_to));
            return true;
        }
        const IntegerType to = integer_type_named(e, types[0]);
        e.result((e.has("sat") ? clamped(value, from, to) : value).resized(to.bits, from.is_signed),
                 to.is_signed);
    }
    return true;
}

}  // namespace texscope::cpu
