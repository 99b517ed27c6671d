// Records the problems detected at a site, from any number of threads at once.
#pragma once

#include "core/launch_state.h"

namespace texscope {

/// Counts an occurrence, and keeps the lowest-numbered thread's details so that reports are
/// reproducible.
__device__ __forceinline__ void add_hit(u64 sites, u32 site, Check check, Occurrence occurrence) {
    Hits& hits = reinterpret_cast<SiteRecord*>(sites)[site].hits[static_cast<int>(check)];
    atomicAdd(&hits.count, u64{1});
    const u32 rank = ~occurrence.thread;
    const volatile u32& best_rank = hits.best_rank;
    if (best_rank >= rank || atomicMax(&hits.best_rank, rank) >= rank) return;
    // The lock is released inside the loop: lanes of a warp must not wait for each other outside
    // it.
    for (bool done = false; !done && best_rank == rank;) {
        if (atomicCAS(&hits.lock, 0U, 1U) != 0) continue;
        __threadfence();
        if (best_rank == rank) hits.first = occurrence;
        __threadfence();
        atomicExch(&hits.lock, 0U);
        done = true;
    }
}

}  // namespace texscope
