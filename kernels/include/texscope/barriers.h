// Counting a block's barriers, which order the accesses on either side of them.
#pragma once

#include "texscope/site.h"

namespace texscope {

/// The number of barriers that this block has passed. A Stamp keeps only its low bits.
TEXSCOPE_INLINE u32 barrier_epoch() {
#ifdef TEXSCOPE_BARRIERS
    return pointer_to<volatile u32>(launch_state().block_epochs)[block_number()];
#else
    return 0;
#endif
}

/// Runs `barrier`, and makes the whole block see a new epoch after it.
template <class Barrier>
TEXSCOPE_INLINE int counted_barrier(Barrier barrier) {
    const u32 before = barrier_epoch();
    const int result = barrier();
    // Every thread stores the same value, because thread 0 may have returned.
    pointer_to<volatile u32>(launch_state().block_epochs)[block_number()] = before + 1;
    __syncthreads();
    return result;
}

}  // namespace texscope

#ifdef TEXSCOPE_BARRIERS
#define __syncthreads() ((void)::texscope::counted_barrier([] { return (__syncthreads)(), 0; }))
#define TEXSCOPE_VOTING_BARRIER(name, holds) \
    ::texscope::counted_barrier([vote = (holds) ? 1 : 0] { return (name)(vote); })
#define __syncthreads_count(holds) TEXSCOPE_VOTING_BARRIER(__syncthreads_count, holds)
#define __syncthreads_and(holds) TEXSCOPE_VOTING_BARRIER(__syncthreads_and, holds)
#define __syncthreads_or(holds) TEXSCOPE_VOTING_BARRIER(__syncthreads_or, holds)
#endif
