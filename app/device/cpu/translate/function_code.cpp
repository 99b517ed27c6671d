#include "device/cpu/translate/function_code.h"

#include <cstddef>
#include <cstring>

namespace texscope::cpu {
namespace {

/// LLVM's time for a function grows faster than its length, so a long one is cut up.
constexpr std::size_t steps_in_chunk = 1500;
static_assert(steps_in_chunk < 1 << chunk_shift);

class FunctionWriter {
  public:
    FunctionWriter(Ir& ir, const ModuleFacts& module, const FunctionFacts& function)
        : ir_(ir), module_(module), function_(function), blocks_(function.graph.blocks) {}

    u32 write(std::vector<LLVMValueRef>& chunks) {
        std::size_t steps = steps_in_chunk;
        std::vector<u32> starts;
        for (u32 block = 0; block < blocks_.size(); ++block) {
            if (steps >= steps_in_chunk) {
                steps = 0;
                starts.push_back(block);
                chunks.push_back(add_frame_function(ir_, ""));
                LLVMSetLinkage(chunks.back(), LLVMInternalLinkage);
            }
            steps += 1 + blocks_[block].steps.size();
            numbers_.push_back(static_cast<u32>(chunks.size() - 1) << chunk_shift |
                               (block - starts.back()));
        }
        starts.push_back(static_cast<u32>(blocks_.size()));
        for (std::size_t i = 0; i + 1 < starts.size(); ++i)
            write_chunk(chunks[numbers_[starts[i]] >> chunk_shift], starts[i], starts[i + 1]);
        return numbers_[0];
    }

  private:
    void write_chunk(LLVMValueRef chunk, u32 first, u32 end) {
        chunk_ = chunk;
        first_ = first;
        context_ = {ir_, LLVMGetParam(chunk, 0)};
        frame_ = {ir_, LLVMGetParam(chunk, 1)};
        ir_.continue_in(ir_.new_block(chunk));
        dispatch_ = ir_.new_block(chunk);
        ir_.jump(dispatch_);
        code_.clear();
        for (u32 block = first; block < end; ++block) code_.push_back(ir_.new_block(chunk));
        LLVMBasicBlockRef elsewhere = ir_.new_block(chunk);
        ir_.continue_in(elsewhere);
        leave(Action::go_on);
        ir_.continue_in(dispatch_);
        LLVMValueRef choice = LLVMBuildSwitch(
            ir_.builder(), frame_word(offsetof(Frame, block)).ref(), elsewhere, end - first);
        for (u32 block = first; block < end; ++block) {
            LLVMAddCase(choice, ir_.word(numbers_[block]).ref(), code_[block - first]);
            ir_.continue_in(code_[block - first]);
            write_block(block);
        }
    }

    void write_block(u32 index) {
        const Block& block = blocks_[index];
        const RegisterPlan::BlockPlan& plan = function_.plan.blocks[index];
        if (index == 0) clear_unset_registers();
        Emitter e(ir_, module_, function_, context_, frame_);
        for (const Step& step : block.steps) e.translate(step);

        const Value condition =
            block.successors.size() == 2 ? e.value_of(block.condition) : Value();
        e.store_registers(plan.stores);
        const u32 first_waiting = plan.waiting.empty() ? no_block : *plan.waiting.begin();

        if (e.requested_action() || block.yields) {
            set_frame_word(offsetof(Frame, block), ir_.word(numbers_[block.successors[0]]));
            leave(e.requested_action().value_or(Action::yield));
        } else if (block.successors.empty()) {
            e.call(natives::schedule, ir_.word(0), ir_.word(0));
            ir_.jump(dispatch_);
        } else if (!condition || block.successors[0] == block.successors[1]) {
            go_to(e, block.successors[0], first_waiting);
        } else {
            branch(e, block, condition, first_waiting);
        }
    }

    void clear_unset_registers() {
        for (const u32 number : function_.plan.unset) {
            const RegisterPlan::Place& place = function_.plan.places[number];
            const int bits = function_.graph.registers[number].bits;
            ir_.store(
                frame_, place.offset,
                place.is_varying && bits > 1 ? ir_.integer(bits, 0).spread() : ir_.integer(64, 0));
        }
    }

    void branch(Emitter& e, const Block& block, Value condition, u32 first_waiting) {
        const u32 if_true = block.successors[0];
        const u32 if_false = block.successors[1];
        if (!condition.is_varying()) {
            when(condition, [&] { go_to(e, if_true, first_waiting); });
            return go_to(e, if_false, first_waiting);
        }
        const Value taken = condition.as_lane_mask() & e.lanes();
        when(compare(LLVMIntEQ, taken, e.lanes()), [&] { go_to(e, if_true, first_waiting); });
        when(is_equal(taken, 0), [&] { go_to(e, if_false, first_waiting); });
        const Value first_lanes = if_true < if_false ? taken : taken ^ e.lanes();
        set_frame_word(offsetof(Frame, lanes), first_lanes);
        e.call(natives::defer, first_lanes ^ e.lanes(),
               ir_.word(numbers_[std::max(if_true, if_false)]));
        go_to(e, std::min(if_true, if_false), first_waiting);
    }

    /// The lanes go straight on unless others wait at that block or before it.
    void go_to(Emitter& e, u32 target, u32 first_waiting) {
        const Value number = ir_.word(numbers_[target]);
        const auto enter = [&] {
            if (target - first_ < code_.size()) return ir_.jump(code_[target - first_]);
            set_frame_word(offsetof(Frame, block), number);
            leave(Action::go_on);
        };
        if (target < first_waiting) return enter();
        when(is_less(number, frame_word(offsetof(Frame, lowest_deferred))), enter);
        e.call(natives::schedule, frame_word(offsetof(Frame, lanes)), number);
        ir_.jump(dispatch_);
    }

    /// `write` must end its block. What follows runs if the condition does not hold.
    template <class Write>
    void when(Value condition, const Write& write) {
        LLVMBasicBlockRef holds = ir_.new_block(chunk_);
        LLVMBasicBlockRef fails = ir_.new_block(chunk_);
        LLVMMoveBasicBlockAfter(holds, LLVMGetInsertBlock(ir_.builder()));
        LLVMMoveBasicBlockAfter(fails, holds);
        LLVMBuildCondBr(ir_.builder(), condition.ref(), holds, fails);
        ir_.continue_in(holds);
        write();
        ir_.continue_in(fails);
    }

    Value frame_word(std::size_t offset) { return ir_.load(frame_, offset, 32); }
    void set_frame_word(std::size_t offset, Value value) { ir_.store(frame_, offset, value); }
    void leave(Action action) {
        LLVMBuildRet(ir_.builder(), ir_.word(static_cast<u32>(action)).ref());
    }

    Ir& ir_;
    const ModuleFacts& module_;
    const FunctionFacts& function_;
    const std::vector<Block>& blocks_;
    std::vector<u32> numbers_;

    // Of the chunk that is being written.
    LLVMValueRef chunk_ = nullptr;
    u32 first_ = 0;
    Value context_, frame_;
    LLVMBasicBlockRef dispatch_ = nullptr;
    std::vector<LLVMBasicBlockRef> code_;
};

}  // namespace

LLVMValueRef add_frame_function(Ir& ir, const char* name) {
    LLVMTypeRef parameters[] = {ir.pointer_type(), ir.pointer_type()};
    LLVMValueRef function =
        LLVMAddFunction(ir.module(), name, LLVMFunctionType(ir.integer_type(32), parameters, 2, 0));
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
    const char* const no_unwind = "nounwind";
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(
            ir.context(), LLVMGetEnumAttributeKindForName(no_unwind, std::strlen(no_unwind)), 0));
    return function;
}

u32 emit_function(Ir& ir, const ModuleFacts& module, const FunctionFacts& function,
                  std::vector<LLVMValueRef>& chunks) {
    return FunctionWriter(ir, module, function).write(chunks);
}

}  // namespace texscope::cpu
