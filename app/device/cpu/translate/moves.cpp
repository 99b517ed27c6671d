// Instructions that only pick or copy bits, and those that compare.
#include <cmath>

#include "core/text.h"
#include "device/cpu/translate/emitter.h"

namespace texscope::cpu {
namespace {

Value read_as(Emitter& e, const ptx::Operand& source, std::string_view type) {
    if (is_one_of(type, "f32 f64"))
        return e.read_float(source, 8 * ptx::type_bytes(type)).as_integer();
    return e.read(source, type == "pred" ? 1 : 8 * ptx::type_bytes(type));
}

void move(Emitter& e) {
    const std::string_view type = e.instruction().type();
    const int bits = 8 * ptx::type_bytes(type);
    const std::vector<ptx::Operand> sources = e.operand(1).elements();
    const std::vector<ptx::Operand> targets = e.operand(0).elements();
    if (bits > 64 || !e.instruction().modifier_among("v2 v4").empty()) e.refuse();
    Value whole = sources.size() == 1 ? read_as(e, sources[0], type) : e.ir.integer(bits, 0);
    const auto part_bits = [&](const std::vector<ptx::Operand>& parts) {
        return bits / static_cast<int>(parts.size());
    };
    for (std::size_t i = 0; sources.size() > 1 && i < sources.size(); ++i)
        whole = whole | e.read(sources[i], part_bits(sources)).resized(bits)
                            << i * part_bits(sources);
    if (targets.size() == 1) return e.write(targets[0], whole, type.starts_with('s'));
    for (int i = 0; const ptx::Operand& target : targets)
        e.write(target, (whole >> i++ * part_bits(targets)).resized(part_bits(targets)));
}

Value compare_floats(Emitter& e, Value a, Value b) {
    constexpr std::pair<std::string_view, LLVMRealPredicate> predicates[] = {
        {"eq", LLVMRealOEQ},  {"ne", LLVMRealONE},  {"lt", LLVMRealOLT},  {"le", LLVMRealOLE},
        {"gt", LLVMRealOGT},  {"ge", LLVMRealOGE},  {"equ", LLVMRealUEQ}, {"neu", LLVMRealUNE},
        {"ltu", LLVMRealULT}, {"leu", LLVMRealULE}, {"gtu", LLVMRealUGT}, {"geu", LLVMRealUGE},
        {"num", LLVMRealORD}, {"nan", LLVMRealUNO}};
    for (const auto& [name, predicate] : predicates) {
        if (e.has(name)) return compare(predicate, a, b);
    }
    e.refuse();
}

Value compare_integers(Emitter& e, Value a, Value b, bool is_signed) {
    if (e.has("eq") || e.has("ne")) return compare(e.has("eq") ? LLVMIntEQ : LLVMIntNE, a, b);
    if (e.has("lt") || e.has("lo")) return is_less(a, b, is_signed);
    if (e.has("gt") || e.has("hi")) return is_less(b, a, is_signed);
    if (e.has("le") || e.has("ls")) return compare(is_signed ? LLVMIntSLE : LLVMIntULE, a, b);
    if (e.has("ge") || e.has("hs")) return compare(is_signed ? LLVMIntSGE : LLVMIntUGE, a, b);
    e.refuse();
}

/// One for each half of a pair.
std::vector<Value> compare_operands(Emitter& e, std::string_view type) {
    const std::optional<FloatType> real = float_type_named(type);
    if (!real)
        return {compare_integers(e, read_as(e, e.operand(1), type), read_as(e, e.operand(2), type),
                                 type.starts_with('s'))};
    std::vector<Value> outcomes = read_floats(e, e.operand(1), *real);
    const std::vector<Value> others = read_floats(e, e.operand(2), *real);
    for (int i = 0; i < real->count; ++i) outcomes[i] = compare_floats(e, outcomes[i], others[i]);
    return outcomes;
}

Value with_third_operand(Emitter& e, Value outcome) {
    if (e.has("and")) return outcome & e.read(3, 1);
    if (e.has("or")) return outcome | e.read(3, 1);
    return e.has("xor") ? outcome ^ e.read(3, 1) : outcome;
}

void set(Emitter& e, std::string_view target, const std::vector<Value>& outcomes) {
    const int bits = 8 * ptx::type_bytes(target);
    const int each = bits / static_cast<int>(outcomes.size());
    if (each == 0 || bits > 32) e.refuse();
    u64 truth = (u64{1} << each) - 1;
    if (const std::optional<FloatType> real = float_type_named(target))
        truth = real->format == SmallFloat::half ? 0x3c00 : 0x3f800000 >> (32 - each);
    Value value = e.ir.integer(bits, 0);
    for (int i = 0; const Value& outcome : outcomes)
        value = value | select(with_third_operand(e, outcome),
                               value.with_integer(truth << i++ * each), value.with_integer(0));
    e.result(value);
}

Value classify(Emitter& e, Value value) {
    const Value size = intrinsic("llvm.fabs", {value});
    const Value infinity = size.with_real(INFINITY);
    const Value is_denormal =
        compare(LLVMRealOLT, size, size.with_real(size.bits() == 32 ? 0x1p-126 : 0x1p-1022)) &
        is_nonzero(size.as_integer());
    if (e.has("finite")) return compare(LLVMRealOLT, size, infinity);
    if (e.has("infinite")) return compare(LLVMRealOEQ, size, infinity);
    if (e.has("number")) return ~is_nan(size);
    if (e.has("notanumber")) return is_nan(size);
    return e.has("subnormal") ? is_denormal : compare(LLVMRealOLT, size, infinity) & ~is_denormal;
}

}  // namespace

bool translate_move(Emitter& e) {
    const std::string_view type = e.instruction().type();
    if (e.is("mov")) {
        move(e);
    } else if (e.is("selp")) {
        e.result(
            select(e.read(3, 1), read_as(e, e.operand(1), type), read_as(e, e.operand(2), type)));
    } else if (e.is("slct") && !type.empty()) {
        const bool is_real = e.instruction().types().back() == "f32";
        const Value chooser = is_real ? read_floats(e, e.operand(3), {32})[0] : e.read(3, 32);
        const Value zero = chooser.with_integer(0);
        e.result(select(
            is_real ? compare(LLVMRealOGE, chooser, zero) : compare(LLVMIntSGE, chooser, zero),
            read_as(e, e.operand(1), type), read_as(e, e.operand(2), type)));
    } else if (e.is("first_lane")) {
        e.result(e.read(1, 64).lane(e.first_lane()));
    } else {
        return false;
    }
    return true;
}

bool translate_comparison(Emitter& e) {
    const std::vector<std::string_view> types = e.instruction().types();
    if (types.empty() || !e.is("set setp testp")) return false;
    if (e.is("testp")) {
        e.result(classify(e, e.read_float(e.operand(1), 8 * ptx::type_bytes(types[0]))));
        return true;
    }
    const std::vector<Value> outcomes = compare_operands(e, types.back());
    if (e.is("set")) {
        set(e, types[0], outcomes);
    } else {
        e.result_pair(with_third_operand(e, outcomes[0]),
                      with_third_operand(e, outcomes.size() == 2 ? outcomes[1] : ~outcomes[0]));
    }
    return true;
}

}  // namespace texscope::cpu
