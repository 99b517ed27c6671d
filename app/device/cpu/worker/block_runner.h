// Runs blocks on one core: a warp at a time, until it ends or has to wait.
#pragma once

#include <array>

#include "device/cpu/natives/launch.h"
#include "device/cpu/worker/strand.h"
#include "model/launch.h"

namespace texscope::cpu {

/// Address space with a gap on either side. Pages come as they are touched.
class GuardedMemory {
  public:
    /// Ends the worker if it cannot be had.
    u64 reserve(u64 bytes);

  private:
    u8* start_ = nullptr;
    u64 bytes_ = 0;
};

class BlockRunner {
  public:
    /// `common` has all that is the same for every core.
    void start_launch(const LoadedCode& code, const LaunchShape& shape, const Context& common);
    /// Runs each warp until it ends or has to wait.
    void start_block(Dim3 index);
    /// Gives each of the block's warps one more turn. Returns false once all have ended.
    bool go_on();

  private:
    struct Barrier {
        u32 arrived = 0;   // threads, counted in whole warps
        u32 expected = 0;  // 0 for all that have not ended
    };

    Strand& add_strand();
    /// Returns false if the strand has ended.
    bool run(Strand& strand);
    void run_and_retire(std::size_t index);
    /// Lets the lanes of the strand that are not active go on by themselves.
    void set_aside(Strand& strand);
    void wait(Strand& strand, Strand::State state);
    /// These return whether the strand goes on at once.
    bool arrive_at_barrier(Strand& strand);
    bool arrive_at_warp_operation(Strand& strand);
    bool keeps_its_turn(Strand& strand);
    /// These return whether any strand has become ready.
    bool release_barriers(bool even_if_incomplete);
    bool release_barrier(u32 number);
    bool release_warp_operations(bool even_if_incomplete);
    u32 living_lanes(u32 warp) const;

    Context context_{};
    const LoadedCode* code_ = nullptr;
    u32 threads_ = 0;
    std::vector<Row> thread_indices_;  // three for each warp
    GuardedMemory shared_, local_;
    std::vector<std::unique_ptr<Strand>> strands_, spare_;
    std::array<Barrier, 16> barriers_;
};

}  // namespace texscope::cpu
