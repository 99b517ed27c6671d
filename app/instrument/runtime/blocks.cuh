// A block's record, its barriers, and the loops and traps that keep a thread from its end.
#pragma once

#include "instrument/runtime/recording.cuh"

namespace texscope::instrument {

TEXSCOPE_INLINE BlockRecord& block_record(u32 index) {
    return *at<BlockRecord>(state().blocks + index * state().block_bytes);
}
TEXSCOPE_INLINE BlockRecord& own_block() {
    return block_record(at<u32>(state().borrowed)[block_number()]);
}
/// A writer's stamp for each granule, then two readers' for each.
TEXSCOPE_INLINE u64* shared_stamps_of(BlockRecord& block) {
    return reinterpret_cast<u64*>(&block + 1);
}

/// There are more records than blocks can run at once, so the search for a free one ends.
TEXSCOPE_BODY void texscope_enter_block() {
    if (state().blocks == 0) return;
    const u32 thread = thread_in_block();
    if (thread == 0) {
        u32 index = static_cast<u32>(block_number()) % state().block_count;
        while (atomicCAS(&block_record(index).is_taken, 0U, 1U) != 0)
            index = (index + 1) % state().block_count;
        __threadfence();
        BlockRecord& block = block_record(index);
        block.exits = 0;
        block.first_exit = block.last_barrier = ~u64{0};
        at<u32>(state().borrowed)[block_number()] = index;
    }
    __syncthreads();
    BlockRecord& block = own_block();
    block.epochs[thread] = block.last_sites[thread] = block.unwritten_sites[thread] = 0;
#pragma unroll 1
    for (u32 i = thread; i < 3 * state().shared_granules; i += block_threads())
        shared_stamps_of(block)[i] = 0;
    __syncthreads();
}

constexpr u32 exit_site_mask = (1U << 22) - 1;

TEXSCOPE_BODY void texscope_leave_block() {
    if (state().blocks == 0) return;
    BlockRecord& block = own_block();
    const u32 thread = thread_in_block();
    const u64 exit = u64{block.epochs[thread]} << 32 |
                     (~block.last_sites[thread] & exit_site_mask) << 10 | thread;
    if (exit < fresh(block.first_exit)) atomicMin(&block.first_exit, exit);
    __threadfence();
    if (atomicAdd(&block.exits, 1U) + 1 == block_threads()) atomicExch(&block.is_taken, 0U);
}

TEXSCOPE_BODY void texscope_before_write(u32 site) {
    if (state().blocks == 0) return;
    BlockRecord& block = own_block();
    const u32 thread = thread_in_block();
    block.last_sites[thread] = site + 1;
    const u32 read = block.unwritten_sites[thread];
    if (read == 0) return;
    block.unwritten_sites[thread] = 0;
    report(Check::shared_unwritten, {read - 1, none, none, block.unwritten_offsets[thread]});
}

TEXSCOPE_BODY void texscope_after_barrier(u32 site) {
    if (state().blocks == 0) return;
    BlockRecord& block = own_block();
    const u32 epoch = block.epochs[thread_in_block()]++;
    const u64 mine = u64{epoch} << 32 | site;
    if (fresh(block.last_barrier) == mine) return;
    const u64 other = atomicExch(&block.last_barrier, mine);
    if (other == mine) return;
    if (other >> 32 == epoch) {
        const u32 low = min(site, static_cast<u32>(other));
        const u32 high = max(site, static_cast<u32>(other));
        return record_hit(Check::barrier_mismatch, {low, none, none}, {}, thread_number(),
                          {hits::unknown_thread, high});
    }
    const u64 exit = fresh(block.first_exit);
    if (exit >> 32 != epoch) return;
    record_hit(Check::barrier_skipped, {site, none, none}, {},
               block_number() * block_threads() + (exit & 1023),
               {hits::unknown_thread, (~static_cast<u32>(exit >> 10) & exit_site_mask) - 1});
}

/// Called once in many rounds of a loop. Returns whether the thread is to end.
TEXSCOPE_BODY u32 texscope_check_time(u32 site) {
    // A launch that was queued behind one that was stopped does not get the whole time again.
    if (state().stops_faults && cached(hit_record(site, Check::long_loop).count) != 0) return 1;
    const u64 now = global_nanoseconds();
    u64 start = cached(counters().first_poll_nanoseconds);
    if (start == 0) start = atomicCAS(&counters().first_poll_nanoseconds, u64{0}, now);
    if (start == 0 || now < start || now - start < state().time_limit_nanoseconds) return 0;
    leave_last_words(site, Check::long_loop);
    if (state().stops_faults) report(Check::long_loop, {site, none, none});
    return state().stops_faults;
}

/// Called before a trap or a failed assert. Returns whether the thread is to end instead.
TEXSCOPE_BODY u32 texscope_before_fault(u32 site, u32 check) {
    leave_last_words(site, static_cast<Check>(check));
    // Another thread may be the one that writes them, and must be done before this one ends CUDA.
    const volatile LastWords* const words = reinterpret_cast<LastWords*>(state().last_words);
    for (int round = 0; words != nullptr && round < 1000 && words->check != check; ++round)
        continue;
    if (state().stops_faults) report(static_cast<Check>(check), {site, none, none});
    return state().stops_faults;
}

}  // namespace texscope::instrument
