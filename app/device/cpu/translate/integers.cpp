// Arithmetic on integers, whole or packed into a word.
#include <climits>

#include "core/text.h"
#include "device/cpu/translate/emitter.h"

namespace texscope::cpu {
namespace {

const ptx::Operand& carry() {
    static const ptx::Operand flag{ptx::Operand::Kind::name, carry_register};
    return flag;
}

Value clamped_to(Value wide, i64 lowest, i64 highest) {
    return minimum(maximum(wide, wide.with_integer(lowest), true), wide.with_integer(highest),
                   true);
}

/// With the carry flag as the instruction asks. A subtraction sets it unless it borrows.
Value sum(Emitter& e, Value a, Value b, bool subtracts) {
    if (e.has("sat")) {
        const Value wide = b.resized(64, true);
        return clamped_to(a.resized(64, true) + (subtracts ? -wide : wide), INT_MIN, INT_MAX)
            .resized(32);
    }
    const bool takes_carry = e.is("addc subc madc");
    if (!takes_carry && !e.has("cc")) return subtracts ? a - b : a + b;
    const Value partial = a + (subtracts ? ~b : b);
    const Value total = partial + (takes_carry ? e.read(carry(), 1).resized(a.bits())
                                               : a.with_integer(subtracts ? 1 : 0));
    if (e.has("cc")) e.write(carry(), is_less(partial, a) | is_less(total, partial));
    return total;
}

Value high_product(Value a, Value b, bool is_signed) {
    const int bits = a.bits();
    if (bits < 64)
        return (a.resized(2 * bits, is_signed) * b.resized(2 * bits, is_signed) >> bits)
            .resized(bits);
    constexpr u64 low = 0xffffffff;
    const Value middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
    const Value high =
        (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32);
    const Value sign = a.with_integer(63);
    return is_signed ? high - (a.shifted_right(sign, true) & b) - (b.shifted_right(sign, true) & a)
                     : high;
}

Value product(Emitter& e, Value a, Value b, bool is_signed) {
    if (e.is("mul24 mad24")) {
        const auto widened = [&](Value word) {
            return (word << 8)
                .shifted_right(word.with_integer(8), is_signed)
                .resized(64, is_signed);
        };
        return (widened(a) * widened(b) >> (e.has("hi") ? 16 : 0)).resized(32);
    }
    if (e.has("wide"))
        return a.resized(2 * a.bits(), is_signed) * b.resized(2 * a.bits(), is_signed);
    return e.has("hi") ? high_product(a, b, is_signed) : a * b;
}

/// PTX leaves a division by zero open. Here its quotient and its remainder are all ones.
Value divide(Emitter& e, Value a, Value b, bool is_signed) {
    if (a.bits() == 64)
        return e.compute(natives::divide, is_signed ? 1 : 0, {a, b}, 64, e.is("rem") ? 2 : 0);
    // Processors have no vector division of integers, and a double's is exact enough.
    const auto real = [&](Value whole) {
        return whole.resized(32, is_signed)
            .converted(is_signed ? LLVMSIToFP : LLVMUIToFP, 64, true);
    };
    const Value is_zero = is_equal(b, 0);
    const Value negates = is_signed ? is_equal(b, ~u64{0}) : e.ir.integer(1, 0);
    const Value ratio = real(a) / real(select(is_zero | negates, b.with_integer(1), b));
    const Value quotient =
        select(negates, -a,
               ratio.converted(is_signed ? LLVMFPToSI : LLVMFPToUI, 32, false).resized(a.bits()));
    return select(is_zero, a.with_integer(~u64{0}), e.is("rem") ? a - quotient * b : quotient);
}

Value operate(Emitter& e, Value a, Value b, bool is_signed) {
    if (e.is("add addc sub subc")) return sum(e, a, b, e.is("sub subc"));
    if (e.is("div rem")) return divide(e, a, b, is_signed);
    if (e.is("min max")) {
        const Value chosen = e.is("min") ? minimum(a, b, is_signed) : maximum(a, b, is_signed);
        return e.has("relu") ? maximum(chosen, a.with_integer(0), true) : chosen;
    }
    if (e.is("sad"))
        return e.read(3, a.bits()) + maximum(a, b, is_signed) - minimum(a, b, is_signed);
    const Value made = product(e, a, b, is_signed);
    return e.is("mul mul24") ? made : sum(e, made, e.read(3, made.bits()), false);
}

Value field_of(Value word, int index, int bits, std::string_view type) {
    return (word >> index * bits)
        .resized(bits)
        .resized(bits == 32 ? 64 : 32, type.starts_with('s'));
}

Value dot_product(Emitter& e, const std::vector<std::string_view>& types) {
    const int count = e.is("dp4a") ? 4 : 2;
    Value total = e.read(3, 32);
    for (int i = 0; i < count; ++i)
        total = total + field_of(e.read(1, 32), i, 32 / count, types[0]) *
                            field_of(e.read(2, 32), e.has("hi") ? i + 2 : i, 8, types.back());
    return total;
}

Value video_field(Emitter& e, std::string_view operation, Value a, Value b) {
    if (operation == "vadd") return a + b;
    if (operation == "vsub") return a - b;
    if (operation == "vmin") return minimum(a, b, true);
    if (operation == "vmax") return maximum(a, b, true);
    if (operation == "vabsdiff") return maximum(a, b, true) - minimum(a, b, true);
    if (operation == "vavrg") {
        const Value total = a + b;
        return (total + (~total >> (a.bits() - 1))).shifted_right(a.with_integer(1), true);
    }
    if (a.bits() != 64) e.refuse();
    const Value amount = e.has("wrap") ? b & 31 : minimum(b, b.with_integer(32));
    return operation == "vshl" ? a << amount : a.shifted_right(amount, true);
}

/// Without the forms that pick bytes of an operand, which no header of CUDA's has.
Value video(Emitter& e, std::string_view operation, int count,
            const std::vector<std::string_view>& types) {
    if (types.size() != 3 || e.has("min") || e.has("max")) e.refuse();
    const int bits = 32 / count;
    const i64 span = i64{1} << bits;
    Value total = e.has("add") ? e.read(3, 32) : e.ir.word(0);
    for (int i = 0; i < count; ++i) {
        Value field = video_field(e, operation, field_of(e.read(1, 32), i, bits, types[1]),
                                  field_of(e.read(2, 32), i, bits, types[2]));
        // Against the manual, a GPU lets a sum of whole unsigned words wrap.
        const bool may_wrap = e.is("vadd") && types[0] == "u32" && types[1] == "u32";
        if (e.has("sat"))
            field = types[0].starts_with('s')
                        ? clamped_to(field, -span / 2, span / 2 - 1)
                        : clamped_to(field, 0, (may_wrap ? 2 * span : span) - 1);
        total = total +
                (e.has("add") ? field.resized(32) : (field.resized(32) & (span - 1)) << i * bits);
    }
    return total;
}

}  // namespace

bool translate_integer(Emitter& e) {
    const std::vector<std::string_view> types = e.instruction().types();
    if (types.empty()) return false;
    const bool is_signed = types[0].starts_with('s');
    const int bits = 8 * ptx::type_bytes(types[0]);
    const std::string_view opcode = e.instruction().opcode;
    const int count = opcode.ends_with('4') ? 4 : (opcode.ends_with('2') ? 2 : 1);
    const std::string_view stem = opcode.substr(0, opcode.size() - (count > 1 ? 1 : 0));

    if (is_one_of(stem, "vadd vsub vabsdiff vmin vmax vavrg vshl vshr")) {
        e.result(video(e, stem, count, types));
    } else if (e.is("dp4a dp2a")) {
        e.result(dot_product(e, types));
    } else if (e.is("neg abs")) {
        const Value value = e.read(1, bits);
        e.result(e.is("neg") ? -value : maximum(value, -value, true));
    } else if (!e.is("add addc sub subc mul mad madc mul24 mad24 div rem min max sad")) {
        return false;
    } else if (types[0].ends_with("x2")) {
        const auto half = [&](int shift) {
            return operate(e, (e.read(1, 32) >> shift).resized(16),
                           (e.read(2, 32) >> shift).resized(16), is_signed)
                       .resized(32)
                   << shift;
        };
        e.result(half(0) | half(16));
    } else {
        e.result(operate(e, e.read(1, bits), e.read(2, bits), is_signed));
    }
    return true;
}

}  // namespace texscope::cpu
