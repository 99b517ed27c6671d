// What all cores share during a launch.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "core/launch_state.h"
#include "device/cpu/probes.h"
#include "device/cpu/texture/warp_fetch.h"

namespace texscope::cpu {

/// What a kernel's malloc hands out.
struct Heap {
    u64 start = 0;
    u64 bytes = 0;
    std::map<u64, u64> taken;  // sizes, by address
};

struct Launch {
    const TextureObject* objects = nullptr;
    /// Set once a check has found the time to be up. No further block is started.
    std::atomic<bool> is_stopped = false;
    /// The debugger's, from its first probe on.
    std::atomic<probes::State*> probes = nullptr;

    /// Guards the members below.
    std::mutex mutex;
    Heap* heap = nullptr;
    std::vector<PrintfCall> printed;
    u64 printf_calls = 0;
    u32 most_printed = 0;
};

/// Tells the checks' bodies about the launch. `state` is the address of the module's CheckState.
void start_checked_launch(u64 state);
/// Does for all of a block's threads what each would do first on a GPU.
void enter_checked_block(Context& context);

}  // namespace texscope::cpu
