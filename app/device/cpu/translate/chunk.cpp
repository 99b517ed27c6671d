#include "device/cpu/translate/chunk.h"

#include <cstddef>

namespace texscope::cpu {
namespace {

constexpr std::size_t steps_in_chunk = 600;
static_assert(steps_in_chunk < 1 << chunk_shift);

LLVMValueRef add_frame_function(Ir& ir, const std::string& name) {
    LLVMTypeRef parameters[] = {ir.pointer_type(), ir.pointer_type()};
    LLVMValueRef function = LLVMAddFunction(
        ir.module(), name.c_str(), LLVMFunctionType(ir.integer_type(32), parameters, 2, 0));
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
    // Only then are spilled vectors aligned.
    LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
    const std::string_view no_unwind = "nounwind";
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(
            ir.context(), LLVMGetEnumAttributeKindForName(no_unwind.data(), no_unwind.size()), 0));
    return function;
}

class ChunkWriter {
  public:
    ChunkWriter(Ir& ir, const ModuleFacts& module, const FunctionFacts& function)
        : ir_(ir),
          module_(module),
          function_(function),
          blocks_(function.graph.blocks),
          numbers_(function.block_numbers) {}

    void write(LLVMValueRef chunk, u32 first, u32 end) {
        chunk_ = chunk;
        first_ = first;
        context_ = {ir_, LLVMGetParam(chunk, 0)};
        frame_ = {ir_, LLVMGetParam(chunk, 1)};
        ir_.continue_in(ir_.new_block(chunk));
        dispatch_ = ir_.new_block(chunk);
        ir_.jump(dispatch_);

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

  private:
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
    const std::vector<u32>& numbers_;
    LLVMValueRef chunk_ = nullptr;
    u32 first_ = 0;
    Value context_, frame_;
    LLVMBasicBlockRef dispatch_ = nullptr;
    std::vector<LLVMBasicBlockRef> code_;
};

}  // namespace

void cut_into_chunks(FunctionFacts& function, std::vector<Chunk>& chunks) {
    const std::vector<Block>& blocks = function.graph.blocks;
    std::size_t total = 0;
    for (const Block& block : blocks) total += 1 + block.steps.size();
    // They are of one size, so that the cores finish together.
    const std::size_t each = total / (total / steps_in_chunk + 1) + 1;
    std::size_t steps = each;
    for (u32 block = 0; block < blocks.size(); ++block) {
        if (steps >= each) {
            steps = 0;
            chunks.push_back({&function, block, block});
        }
        steps += 1 + blocks[block].steps.size();
        function.block_numbers.push_back(static_cast<u32>(chunks.size() - 1) << chunk_shift |
                                         (chunks.back().end_block++ - chunks.back().first_block));
    }
}

void emit_chunk(Ir& ir, const ModuleFacts& module, const Chunk& chunk, const std::string& name) {
    ChunkWriter(ir, module, *chunk.function)
        .write(add_frame_function(ir, name), chunk.first_block, chunk.end_block);
}

}  // namespace texscope::cpu
