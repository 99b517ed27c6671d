// A GPU fault ends CUDA for its process, and a running kernel cannot be stopped from inside it.
// So all work happens in a child, watched by a process that has no threads, GL or CUDA.
#pragma once

#include <functional>

namespace texscope {

/// Runs `work` in a child process and returns its exit status. If a kernel ends that child or
/// outlasts its limit, records the incident in the RecoveryMemory and runs `work` again in a new
/// one. Call before any thread is started.
int supervise(const std::function<int()>& work);

}  // namespace texscope
