// Runs a block's threads as fibers on the calling thread, for kernels whose threads wait for each
// other. Each function is the one of that name in cpu::Services.
#pragma once

#include "core/cpu_abi.h"

namespace texscope::cpu {

void run_fibers(int threads, void (*thread)(int));
Votes barrier(int vote);
u32 exchange(u32 lanes, u64 value, u64* values);
u32 active_lanes(u64 place);

}  // namespace texscope::cpu
