// Logic, shifts and fields of bits. Unlike a processor's, PTX's shifts do not wrap their amount.
#include "device/cpu/translate/emitter.h"

namespace texscope::cpu {
namespace {

/// `amount` is a word of any size.
Value shift_left(Value value, Value amount) {
    return select(is_less(amount, amount.with_integer(value.bits())),
                  value << (amount & (value.bits() - 1)).resized(value.bits()),
                  value.with_integer(0));
}

Value shift_right(Value value, Value amount, bool is_signed) {
    const Value most = amount.with_integer(value.bits() - 1);
    if (is_signed) return value.shifted_right(minimum(amount, most).resized(value.bits()), true);
    return select(is_less(most, amount), value.with_integer(0),
                  value.shifted_right((amount & most).resized(value.bits())));
}

/// `count` ones, in the type of `like`.
Value low_bits(Value like, Value count) { return ~shift_left(like.with_integer(~u64{0}), count); }

Value extract_field(Value value, Value start, Value length, bool is_signed) {
    const Value mask = low_bits(value, length);
    const Value field = shift_right(value, start, is_signed) & mask;
    if (!is_signed) return field;
    const Value sign = -(shift_right(value, start + length - 1, true) & 1);
    return select(is_equal(length, 0), value.with_integer(0), field | (sign & ~mask));
}

Value funnel_shift(Emitter& e) {
    const Value amount = e.has("wrap") ? e.read(3, 32) & 31 : minimum(e.read(3, 32), e.ir.word(32));
    const Value low = e.read(1, 32);
    const Value high = e.read(2, 32);
    const Value rest = e.ir.word(32) - amount;
    return e.has("l") ? shift_left(high, amount) | shift_right(low, rest, false)
                      : shift_right(low, amount, false) | shift_left(high, rest);
}

Value permute(Emitter& e) {
    // For each mode, the selectors that the two low bits choose among.
    constexpr std::pair<std::string_view, u64> modes[] = {
        {"f4e", 0x6543'5432'4321'3210}, {"b4e", 0x0123'7012'6701'5670},
        {"rc8", 0x3333'2222'1111'0000}, {"ecl", 0x3333'3222'3211'3210},
        {"ecr", 0x3210'2210'1110'0000}, {"rc16", 0x3232'1010'3232'1010}};
    Value selector = e.read(3, 32);
    for (const auto& [name, table] : modes) {
        if (e.has(name))
            selector =
                e.ir.integer(64, table).shifted_right((selector & 3).resized(64) * 16).resized(32);
    }
    Value picked = e.ir.word(0);
    for (int i = 0; i < 4; ++i) {
        const Value choice = selector >> 4 * i;
        const Value word = select(is_nonzero(choice & 4), e.read(2, 32), e.read(1, 32));
        const Value byte = word.shifted_right((choice & 3) * 8) & 255;
        picked = picked | select(is_nonzero(choice & 8), -(byte >> 7) & 255, byte) << 8 * i;
    }
    return picked;
}

Value look_up_logic(Emitter& e) {
    const std::optional<u64> table = e.operand(4).bits();
    if (!table || e.operand_count() != 5) e.refuse();
    Value outcome = e.ir.word(0);
    for (int row = 0; row < 8; ++row) {
        const auto term = [&](std::size_t index, int bit) {
            return (row & bit) != 0 ? e.read(index, 32) : ~e.read(index, 32);
        };
        if ((*table >> row & 1) != 0) outcome = outcome | (term(1, 4) & term(2, 2) & term(3, 1));
    }
    return outcome;
}

Value find_highest_bit(Emitter& e, Value value, bool is_signed) {
    if (is_signed) value = value ^ value.shifted_right(value.with_integer(value.bits() - 1), true);
    const Value zeros = intrinsic("llvm.ctlz", {value}, false).resized(32);
    if (!e.has("shiftamt")) return e.ir.word(value.bits() - 1) - zeros;
    return select(is_equal(value, 0), e.ir.word(~0U), zeros);
}

Value operate_on_bits(Emitter& e, int bits, bool is_signed) {
    const Value a = e.read(1, bits);
    const auto count = [&](std::size_t index) {
        return e.has("wrap") ? e.read(index, 32) & 31 : e.read(index, 32);
    };
    if (e.is("and")) return a & e.read(2, bits);
    if (e.is("or")) return a | e.read(2, bits);
    if (e.is("xor")) return a ^ e.read(2, bits);
    if (e.is("not")) return ~a;
    if (bits < 16) e.refuse();
    if (e.is("cnot")) return is_equal(a, 0);
    if (e.is("shl")) return shift_left(a, count(2));
    if (e.is("shr")) return shift_right(a, count(2), is_signed);
    if (e.is("shf")) return funnel_shift(e);
    if (e.is("popc")) return intrinsic("llvm.ctpop", {a});
    if (e.is("clz")) return intrinsic("llvm.ctlz", {a}, false);
    if (e.is("brev")) return intrinsic("llvm.bitreverse", {a});
    if (e.is("bfind")) return find_highest_bit(e, a, is_signed);
    // PTX allows 0 to 255 for a field's start and length. Only the 32-bit forms ignore further
    // bits.
    const auto field_size = [&](std::size_t index) {
        return bits == 32 ? count(index) & 255 : minimum(count(index), e.ir.word(255));
    };
    if (e.is("bfe")) return extract_field(a, field_size(2), field_size(3), is_signed);
    if (e.is("szext"))
        return extract_field(a, e.ir.word(0), minimum(count(2), e.ir.word(32)), is_signed);
    if (e.is("bmsk")) return shift_left(low_bits(a, count(2)), count(1));
    if (e.is("lop3")) return look_up_logic(e);
    if (e.is("prmt")) return permute(e);
    if (e.is("fns")) return e.compute(natives::find_nth_bit, 0, {a, count(2), count(3)}, 32);
    const Value start = field_size(3);
    const Value field = shift_left(low_bits(a, field_size(4)), start);
    return (e.read(2, bits) & ~field) | (shift_left(a, start) & field);
}

}  // namespace

bool translate_bits(Emitter& e) {
    if (!e.is(
            "and or xor not cnot shl shr shf popc clz brev bfind bfe bfi szext bmsk lop3 prmt fns"))
        return false;
    const std::string_view type = e.instruction().type();
    e.result(
        operate_on_bits(e, type == "pred" ? 1 : 8 * ptx::type_bytes(type), type.starts_with('s')),
        e.is("bfe") && type.starts_with('s'));
    return true;
}

}  // namespace texscope::cpu
