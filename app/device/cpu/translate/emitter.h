// What the translation of one instruction has to work with: its operands, and the worker.
#pragma once

#include "device/cpu/flow/registers.h"
#include "device/cpu/natives/natives.h"
#include "device/cpu/translate/ir.h"
#include "ptx/data_layout.h"

namespace texscope::cpu {

struct ModuleFacts {
    const ptx::Module& module;
    ptx::DataLayout layout;
    /// Of the kernel's parameters in Context::arguments.
    std::map<std::string, u64> argument_offsets;
    u64 argument_bytes = 0;
    u32 local_stride = 0;
};

struct FunctionFacts {
    const ptx::Function& source;
    LoweredFunction lowered;
    FlowGraph graph;
    RegisterPlan plan;
    /// As Frame::block has them.
    std::vector<u32> block_numbers;
};

/// Whether a name that is no register has a value for each lane.
bool is_lane_dependent_name(const LoweredFunction& function, const std::string& name);

/// Serves one basic block. Its functions throw PtxError.
class Emitter {
  public:
    Emitter(Ir& builder, const ModuleFacts& module, const FunctionFacts& function, Value context,
            Value frame);

    void translate(const Step& step);
    /// Writes the registers that later blocks need to the Frame.
    void store_registers(const std::vector<RegisterPlan::Store>& stores);
    Value value_of(u32 number);

    const ptx::Instruction& instruction() const { return step_->instruction; }
    Phase phase() const { return step_->phase; }
    bool is(std::string_view opcodes) const { return instruction().is(opcodes); }
    bool has(std::string_view modifier) const { return instruction().has(modifier); }
    std::size_t operand_count() const { return instruction().operands.size(); }
    const ptx::Operand& operand(std::size_t index) const;
    [[noreturn]] void refuse() const { cpu::refuse(instruction()); }

    /// As an integer of that width; a wider register is cut.
    Value read(const ptx::Operand& source, int bits);
    Value read(std::size_t index, int bits) { return read(operand(index), bits); }
    Value read_float(const ptx::Operand& source, int bits);
    /// A wider register is filled up with zeros or the sign.
    void write(const ptx::Operand& target, Value value, bool is_signed = false);
    /// To operand 0.
    void result(Value value, bool is_signed = false) { write(operand(0), value, is_signed); }
    /// For `p|q`, in which q may be missing.
    void result_pair(Value first, Value second);
    /// Whether anything can tell which NaN operand 0 holds.
    bool result_shows_bits() const;

    Value context_field(std::size_t offset, int bits) { return ir.load(context_, offset, bits); }
    Value frame() const { return frame_; }
    const ModuleFacts& module() const { return module_; }
    u32 frame_bytes() const { return function_.plan.frame_bytes; }
    /// The active ones, as a word.
    Value lanes() const { return lanes_; }
    Value first_lane() const;

    /// To and from Context::rows. A value of under 32 bits takes a word.
    void put(int row, Value value);
    Value get(int row, int bits);
    void call(Native native, u32 detail = 0) { call(native, lanes_, ir.word(detail)); }
    void call(Native native, Value lanes, Value detail);
    /// For a Native that only computes: it runs for one lane if all operands are scalars.
    Value compute(Native native, u32 detail, const std::vector<Value>& operands, int result_bits,
                  int result_row = 0);

    /// Makes the block end by returning to the worker.
    void request(Action action, Value detail);
    std::optional<Action> requested_action() const { return action_; }

    Ir& ir;

  private:
    Value value_of_name(const std::string& name);
    /// Null if it is none.
    Value special_register(const std::string& name);

    const ModuleFacts& module_;
    const FunctionFacts& function_;
    Value context_, frame_, lanes_;
    const Step* step_ = nullptr;
    /// For the active lanes, the registers that this block has read or written.
    std::unordered_map<u32, Value> values_;
    std::optional<Action> action_;
};

// One file each. They return false, having done nothing, for an instruction that is not theirs.
bool translate_move(Emitter& e);
bool translate_comparison(Emitter& e);
bool translate_conversion(Emitter& e);
bool translate_float(Emitter& e);
bool translate_integer(Emitter& e);
bool translate_bits(Emitter& e);
bool translate_memory(Emitter& e);
bool translate_image(Emitter& e);
bool translate_cooperation(Emitter& e);

// What several of those share about floats.

Rounding rounding_of(const Emitter& e);
/// A double as a float.
Value directed_float(Value wide, Rounding rounding);
/// Denormals become zeros of their sign.
Value flushed(Value value);
/// `value`, or a zero of its sign where `size` is nearer to 0 than `limit`.
Value zero_if_below(Value value, Value size, double limit);
/// To [0, 1]; NaN becomes 0.
Value saturated(Value value);
/// For 32 bits, where a GPU has one NaN. Doubles keep their payloads.
Value with_canonical_nan(Value value);
/// Exact.
Value widen(Emitter& e, Value bits, SmallFloat format);
/// `value` is a float or a double. The result is a word.
Value narrow(Emitter& e, Value value, const NarrowOptions& options);

/// How a PTX type holds floats.
struct FloatType {
    int bits = 0;   // of one
    int count = 1;  // 2 for f16x2
    SmallFloat format = SmallFloat::single;
};
std::optional<FloatType> float_type_named(std::string_view type);
/// Each float of the operand, the low one first. Small ones are widened, and with .ftz denormals
/// are flushed.
std::vector<Value> read_floats(Emitter& e, const ptx::Operand& source, const FloatType& type);

}  // namespace texscope::cpu
