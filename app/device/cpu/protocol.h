// Between the CPU device and its worker process.
//
// A request is: the arena's allocations if they changed; whether the sandbox is a must; a module
// if another is to be loaded;
// writes to its variables; then a Command and what that needs. The reply is a launch's seconds, or
// a variable's bytes.
#pragma once

#include <atomic>

#include "device/device.h"

namespace texscope::cpu {

constexpr std::string_view worker_flag = "--cpu-worker";
constexpr std::string_view sandbox_probe_flag = "--cpu-sandbox-probe";
constexpr int worker_socket = 3;
constexpr int worker_arena = 4;

enum class Command { launch, read_variable };

/// In shared memory, so that it can be read after the worker has died.
struct Report {
    std::atomic<int> faulted;
    char fault[200];
    std::atomic<int> forbidden_call = -1;

    struct Cast {
        std::atomic<u32> line;  // 0 for a free entry
        std::atomic<u64> count;
        char file[24];
        char type[40];
        double value;
    };
    Cast casts[16];
};

}  // namespace texscope::cpu
