// Lanes of one warp that run together, with their stack of calls.
//
// A warp starts as one strand. If some of its lanes have to wait for other threads while the rest
// can go on, it is split in two, and stays so until the block ends.
#pragma once

#include <memory>
#include <vector>

#include "device/cpu/worker/warp_operations.h"

namespace texscope::cpu {

class Strand {
  public:
    /// At the start of the kernel. `local` is the address of the warp's local memory.
    void start(const LoadedCode& module, u32 warp_number, u32 lanes, u64 local);

    /// The innermost. Calls and returns move it.
    Frame& frame() { return frame_at(frames_.back()); }
    /// These end the worker with a fault if the stack is full or there is no such function.
    void call(const LoadedCode& module, u32 function);
    /// Returns false if it was the kernel's.
    bool leave_frame();
    /// Ends the active lanes in every Frame.
    void exit_lanes();

    /// The active ones, and those that wait for their turn.
    u32 living_lanes();
    /// Moves all lanes but the active ones to `other`.
    void split_into(Strand& other);

    u32 warp = 0;

    enum class State { ready, at_barrier, at_warp_operation };
    State state = State::ready;
    /// While it waits, its operands. Once it is ready again, its results.
    Row rows[warp_operand_rows];
    bool has_results = false;
    /// How often in a row the same lanes have yielded at the same place.
    u32 idle_rounds = 0;
    Frame::Deferred last_yield{};

  private:
    struct alignas(Frame) CacheLine {
        u8 bytes[alignof(Frame)];
    };

    Frame& frame_at(u32 offset) {
        return *reinterpret_cast<Frame*>(&stack_[offset / sizeof(CacheLine)]);
    }
    void push_frame(const LoadedCode& module, u32 function, u32 offset, u32 lanes, u64 local);

    std::vector<CacheLine> stack_;
    std::vector<u32> frames_;  // offsets into the stack
    u64 local_end_ = 0;
};

}  // namespace texscope::cpu
