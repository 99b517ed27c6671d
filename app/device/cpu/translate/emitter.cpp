#include "device/cpu/translate/emitter.h"

#include <algorithm>
#include <cstddef>

#include "core/text.h"

namespace texscope::cpu {

using ptx::Operand;

bool is_lane_dependent_name(const LoweredFunction& function, const std::string& name) {
    return name.starts_with("%tid.") || name.starts_with("%lane") ||
           function.local_offsets.contains(name);
}

Emitter::Emitter(Ir& builder, const ModuleFacts& module, const FunctionFacts& function,
                 Value context, Value frame)
    : ir(builder),
      module_(module),
      function_(function),
      context_(context),
      frame_(frame),
      lanes_(ir.load(frame, offsetof(Frame, lanes), 32)) {}

void Emitter::translate(const Step& step) {
    step_ = &step;
    for (const auto family : {translate_move, translate_memory, translate_image,
                              translate_cooperation, translate_comparison, translate_conversion,
                              translate_float, translate_integer, translate_bits}) {
        if (family(*this)) return;
    }
    refuse();
}

const Operand& Emitter::operand(std::size_t index) const {
    if (index >= operand_count()) refuse();
    return instruction().operands[index];
}

Value Emitter::value_of(u32 number) {
    Value& value = values_[number];
    if (value) return value;
    const RegisterPlan::Place& place = function_.plan.places[number];
    const int bits = function_.graph.registers[number].bits;
    if (bits > 1) return value = ir.load(frame_, place.offset, bits, place.is_varying);
    const Value word = ir.load(frame_, place.offset, 32);
    return value = place.is_varying ? word.as_predicates() : is_nonzero(word);
}

void Emitter::store_registers(const std::vector<RegisterPlan::Store>& stores) {
    for (const auto& [number, is_masked] : stores) {
        const RegisterPlan::Place& place = function_.plan.places[number];
        Value value = value_of(number);
        if (value.bits() == 1) {
            value = value.as_lane_mask();
            if (is_masked) value = (value & lanes_) | (ir.load(frame_, place.offset, 32) & ~lanes_);
        } else if (is_masked) {
            value = select(lanes_.as_predicates(), value,
                           ir.load(frame_, place.offset, value.bits(), true));
        } else if (place.is_varying) {
            value = value.spread();
        }
        ir.store(frame_, place.offset, value);
    }
}

Value Emitter::special_register(const std::string& name) {
    const std::string_view stem = std::string_view(name).substr(0, name.find('.'));
    const std::size_t axis =
        name.size() == stem.size() + 2 ? std::string_view("xyz").find(name.back()) : 3;
    if (axis < 3) {
        if (stem == "%tid")
            return ir.load(context_field(offsetof(Context, thread_index), 64), axis * sizeof(Row),
                           32, true);
        if (stem == "%ntid") return context_field(offsetof(Context, block_size) + 4 * axis, 32);
        if (stem == "%ctaid") return context_field(offsetof(Context, block_index) + 4 * axis, 32);
        if (stem == "%nctaid") return context_field(offsetof(Context, grid_size) + 4 * axis, 32);
    }
    if (name == "%laneid") return ir.lane_numbers();
    if (name.starts_with("%lanemask_")) {
        const Value own = ir.word(1) << ir.lane_numbers();
        if (name.ends_with("eq")) return own;
        if (name.ends_with("lt")) return own - 1;
        if (name.ends_with("le")) return own | (own - 1);
        return name.ends_with("ge") ? -own : -own ^ own;
    }
    if (name == "%warpid") return context_field(offsetof(Context, warp), 32);
    if (name == "%smid") return context_field(offsetof(Context, core), 32);
    if (name == "%dynamic_smem_size")
        return context_field(offsetof(Context, dynamic_shared_bytes), 32);
    if (name == "%total_smem_size") return context_field(offsetof(Context, shared_bytes), 32);
    if (is_one_of(name, "WARP_SZ %nwarpid")) return ir.word(warp_size);
    if (name == "%envreg1") return context_field(offsetof(Context, grid_workspace) + 4, 32);
    if (name == "%envreg2") return context_field(offsetof(Context, grid_workspace), 32);
    if (name == "%gridid" || name.starts_with("%envreg")) return ir.integer(64, 0);
    if (!is_one_of(name, "%clock %clock_hi %clock64 %globaltimer %globaltimer_lo %globaltimer_hi"))
        return {};
    call(natives::read_clock);
    return context_field(offsetof(Context, rows), 64) >> (name.ends_with("hi") ? 32 : 0);
}

Value Emitter::value_of_name(const std::string& name) {
    if (const auto found = function_.graph.register_numbers.find(name);
        found != function_.graph.register_numbers.end())
        return value_of(found->second);
    if (const auto local = function_.lowered.local_offsets.find(name);
        local != function_.lowered.local_offsets.end())
        return ir.load(frame_, offsetof(Frame, local), 64) +
               (ir.lane_numbers().resized(64) * module_.local_stride + local->second);
    if (const auto argument = module_.argument_offsets.find(name);
        argument != module_.argument_offsets.end())
        return context_field(offsetof(Context, arguments), 64) + argument->second;
    if (const Value special = special_register(name)) return special;
    if (const ptx::PlacedVariable* variable = module_.layout.find(name, function_.source.name)) {
        const Value offset = ir.integer(64, variable->offset);
        return variable->space == "shared"
                   ? offset
                   : context_field(offsetof(Context, variables), 64) + offset;
    }
    if (const std::optional<u64> address = ptx::function_address(module_.module, name))
        return ir.integer(64, *address);
    throw Unsupported(name, name.find("cluster") != std::string::npos
                                ? "it does not support clusters"
                                : "that is no register or variable that it knows");
}

Value Emitter::read(const Operand& source, int bits) {
    if (source.kind == Operand::Kind::number) {
        std::optional<u64> known = source.bits();
        if (!known) known = ptx::float_bits(source.text, bits == 64 ? 8 : 4);
        if (!known) refuse();
        return ir.integer(
            bits, bits == 1 ? u64{(*known != 0) != source.is_negated} : *known + source.offset);
    }
    if (!source.is_name()) refuse();
    const Value value = value_of_name(source.text).resized(bits);
    if (source.is_negated) return ~value;
    return source.offset != 0 ? value + source.offset : value;
}

Value Emitter::read_float(const Operand& source, int bits) {
    if (source.kind != Operand::Kind::number) return read(source, bits).as_float();
    const std::optional<u64> known = ptx::float_bits(source.text, bits / 8);
    if (!known) refuse();
    return ir.integer(bits, *known).as_float();
}

Value Emitter::first_lane() const { return intrinsic("llvm.cttz", {lanes_}, true); }

void Emitter::write(const Operand& target, Value value, bool is_signed) {
    if (target.text == "_") return;
    const auto found = function_.graph.register_numbers.find(target.text);
    if (found == function_.graph.register_numbers.end()) refuse();
    if (!function_.plan.places[found->second].is_varying) value = value.lane(first_lane());
    values_[found->second] =
        value.resized(function_.graph.registers[found->second].bits, is_signed);
}

void Emitter::result_pair(Value first, Value second) {
    const bool is_pair = operand(0).kind == Operand::Kind::pair;
    write(is_pair ? operand(0).parts[0] : operand(0), first);
    if (is_pair) write(operand(0).parts[1], second);
}

bool Emitter::result_shows_bits() const {
    return std::ranges::any_of(
        step_->writes, [&](u32 number) { return function_.plan.places[number].shows_bits; });
}

void Emitter::put(int row, Value value) {
    if (row >= operand_rows) refuse();
    ir.store(context_, offsetof(Context, rows) + row * sizeof(Row),
             value.resized(std::max(value.bits(), 32)).spread());
}

Value Emitter::get(int row, int bits) {
    if (row >= operand_rows) refuse();
    return ir.load(context_, offsetof(Context, rows) + row * sizeof(Row), std::max(bits, 32), true)
        .resized(bits);
}

void Emitter::call(Native native, Value lanes, Value detail) {
    const Value table = context_field(offsetof(Context, natives), 64);
    ir.call(ir.load(table, place_in_native_table(native) * sizeof(Native), 64),
            {context_, lanes, detail});
}

Value Emitter::compute(Native native, u32 detail, const std::vector<Value>& operands,
                       int result_bits, int result_row) {
    const bool is_varying = std::ranges::any_of(operands, &Value::is_varying);
    for (int row = 0; const Value& operand : operands) put(2 * row++, operand);
    call(native, is_varying ? lanes_ : ir.word(1), ir.word(detail));
    return is_varying
               ? get(result_row, result_bits)
               : context_field(offsetof(Context, rows) + result_row * sizeof(Row), result_bits);
}

void Emitter::request(Action action, Value detail) {
    action_ = action;
    ir.store(frame_, offsetof(Frame, request), detail.lane(first_lane()).resized(32));
}

}  // namespace texscope::cpu
