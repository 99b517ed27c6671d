// Between the CPU device and its worker process.
//
// A request is: the arena's allocations if they changed; whether the sandbox is a must; machine
// code if another module is to be loaded; a LaunchRequest; and the bytes of the arguments. The
// reply is a LaunchReply, and the bytes of its PrintfCalls.
#pragma once

#include <atomic>

#include "model/launch.h"

namespace texscope::cpu {

constexpr std::string_view serve_flag = "--serve";
constexpr std::string_view sandbox_probe_flag = "--probe-sandbox";
constexpr int worker_socket = 3;
constexpr int worker_arena = 4;

/// Addresses are in the arena.
struct LaunchRequest {
    LaunchShape shape;
    u64 objects;
    u64 variables, constant_bytes;
    u64 heap, heap_bytes;
    u64 check_state;  // 0 without checks
    u32 static_shared_bytes;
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
    std::atomic<int> forbidden_call = -1;
};

}  // namespace texscope::cpu
