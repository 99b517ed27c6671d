// Between the CPU device and its worker process.
//
// A request is: the arena's allocations if they changed; whether the sandbox is a must; the
// module's place; its machine code unless it is there; a LaunchRequest; and the bytes of the
// arguments. The reply is a LaunchReply, and the bytes of its PrintfCalls.
#pragma once

#include <atomic>

#include "core/cuda_result.h"
#include "model/launch.h"

namespace texscope::cpu {

constexpr std::string_view serve_flag = "--serve";
constexpr std::string_view sandbox_probe_flag = "--probe-sandbox";
constexpr int worker_socket = 3;
constexpr int worker_arena = 4;

constexpr u32 module_places = 128;

/// Addresses are in the arena.
struct LaunchRequest {
    LaunchShape shape;
    u64 objects;
    u64 variables, constant_bytes;
    u64 heap, heap_bytes;
    u64 check_state;  // 0 without checks
    u32 static_shared_bytes;
    u32 most_printed;
    /// Launches with one number share what malloc has handed out.
    u64 heap_number;
    /// Not 0 for a cooperative launch, whose blocks all run at once.
    u64 grid_workspace = 0;
};

struct LaunchReply {
    double seconds;
    u64 printf_calls;
    u32 was_stopped;
};

/// In shared memory, so that it can be read after the worker has died.
struct Report {
    std::atomic<int> faulted;
    char fault[200];
    int result = cuda_result::illegal_address;
    std::atomic<int> forbidden_call = -1;
};

}  // namespace texscope::cpu
