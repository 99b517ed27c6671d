// A Program on the CPU device. Its variables are in the arena, so they outlast the worker.
#pragma once

#include "device/cpu/cpu_texture.h"
#include "device/cpu/worker_client.h"

namespace texscope::cpu {

/// `ranges` lists the memory that a kernel may reach: see ArenaBuffer.
std::unique_ptr<Module> load_cpu_module(std::shared_ptr<const Program> program, Arena& arena,
                                        std::map<u64, u64>& ranges, const ObjectTable& objects,
                                        WorkerClient& worker);

}  // namespace texscope::cpu
