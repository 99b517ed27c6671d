#include <chrono>

#include "device/cpu/natives/natives.h"
#include "device/cpu/sandbox/faults.h"

namespace texscope::cpu::natives {

void defer(Context& context, u32 lanes, u32 block) {
    Frame& frame = *context.frame;
    u32 place = frame.deferred_count;
    while (place > 0 && frame.deferred[place - 1].block < block) --place;
    if (place > 0 && frame.deferred[place - 1].block == block) {
        frame.deferred[place - 1].lanes |= lanes;
        return;
    }
    for (u32 i = frame.deferred_count++; i > place; --i) frame.deferred[i] = frame.deferred[i - 1];
    frame.deferred[place] = {block, lanes};
    frame.lowest_deferred = frame.deferred[frame.deferred_count - 1].block;
}

void schedule(Context& context, u32 lanes, u32 block) {
    Frame& frame = *context.frame;
    if (lanes != 0) defer(context, lanes, block);
    frame.block = frame.lowest_deferred;
    frame.lanes = frame.deferred_count > 0 ? frame.deferred[--frame.deferred_count].lanes : 0;
    frame.lowest_deferred =
        frame.deferred_count > 0 ? frame.deferred[frame.deferred_count - 1].block : no_block;
}

void trap(Context& /*context*/, u32 /*lanes*/, u32 /*detail*/) {
    set_fault_result(cuda_result::launch_failure);
    end_with_fault("called __trap()");
}

void read_clock(Context& context, u32 /*lanes*/, u32 /*detail*/) {
    *context.operand<u64>(0) =
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace texscope::cpu::natives
