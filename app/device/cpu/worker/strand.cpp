#include "device/cpu/worker/strand.h"

#include "device/cpu/sandbox/faults.h"

namespace texscope::cpu {
namespace {

/// Far beyond what the 1 KiB of stack that a GPU's thread starts with allows.
constexpr std::size_t deepest_call = 4096;
constexpr std::size_t largest_stack = std::size_t{64} << 20;

}  // namespace

void Strand::push_frame(const LoadedCode& module, u32 function, u32 offset, u32 lanes, u64 local) {
    const FunctionInfo& info = module.functions[function];
    const std::size_t end = std::size_t{offset} + info.reach_bytes;
    if (frames_.size() == deepest_call || end > largest_stack ||
        local + info.local_bytes > local_end_)
        end_with_fault("overflowed its stack, by recursion that is endless or very deep");
    if (stack_.size() * sizeof(CacheLine) < end) stack_.resize(end / sizeof(CacheLine));
    frames_.push_back(offset);
    Frame& pushed = frame();
    pushed.block = info.first_block;
    pushed.lanes = lanes;
    pushed.lowest_deferred = no_block;
    pushed.deferred_count = 0;
    pushed.local = local;
    pushed.function = function;
}

void Strand::start(const LoadedCode& module, u32 warp_number, u32 lanes, u64 local) {
    warp = warp_number;
    state = State::ready;
    has_results = false;
    idle_rounds = 0;
    local_end_ = local + module.local_stride;
    frames_.clear();
    push_frame(module, module.kernel, 0, lanes, local);
}

void Strand::call(const LoadedCode& module, u32 function) {
    if (function >= module.function_count || function == module.kernel ||
        module.functions[function].first_block == no_block)
        end_with_fault("called through a pointer that is not the address of a function");
    const FunctionInfo& caller = module.functions[frame().function];
    push_frame(module, function, frames_.back() + caller.frame_bytes, frame().lanes,
               frame().local + caller.local_bytes);
}

bool Strand::leave_frame() {
    frames_.pop_back();
    return !frames_.empty();
}

void Strand::exit_lanes() {
    const u32 ended = frame().lanes;
    for (const u32 offset : frames_) frame_at(offset).lanes &= ~ended;
}

u32 Strand::living_lanes() {
    // Those of inner calls are among the kernel's active ones.
    const Frame& kernel = frame_at(0);
    u32 lanes = kernel.lanes;
    for (u32 i = 0; i < kernel.deferred_count; ++i) lanes |= kernel.deferred[i].lanes;
    return lanes;
}

void Strand::split_into(Strand& other) {
    other = *this;
    other.exit_lanes();
    other.state = State::ready;
    other.idle_rounds = 0;
    const u32 active = frame().lanes;
    for (const u32 offset : frames_) {
        Frame& outer = frame_at(offset);
        outer.lanes = active;
        outer.deferred_count = 0;
        outer.lowest_deferred = no_block;
    }
}

}  // namespace texscope::cpu
