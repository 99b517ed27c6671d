// Checking CUDA calls.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

#include "core/error.h"
#include "core/log.h"
#include "instrument/cuda/kernel_call.h"
#include "platform/cuda_driver.h"

namespace texscope::cuda {

class CallError : public SystemError {
  public:
    CallError(cudaError_t error, std::string_view call);
    cudaError_t code;
};

/// Throws CallError. A kernel's fault instead ends the process, for the supervisor to start
/// another; without a supervisor it throws KernelFault.
void check(cudaError_t result, std::string_view call);
/// Driver API error codes have the same values as the runtime's.
inline void check(CUresult result, std::string_view call) {
    check(static_cast<cudaError_t>(result), call);
}
/// For destructors: logs a failure.
void check_quietly(cudaError_t result, std::string_view call, Log& log) noexcept;

/// The queue that holds launches back, while one does.
inline thread_local instrument::LaunchCollector* holder_of_launches = nullptr;
inline void send_held_launches() {
    if (holder_of_launches != nullptr) holder_of_launches->flush();
}

/// Forwards the driver's log (CUDA 12.9 and later) to `log` for this object's lifetime.
class DriverLog {
  public:
    explicit DriverLog(Log& log);
    DriverLog(const DriverLog&) = delete;
    DriverLog& operator=(const DriverLog&) = delete;
    ~DriverLog();

  private:
    void* registration_ = nullptr;
};

}  // namespace texscope::cuda

/// Makes a call after all launches so far, checks it, and names it by its function.
#define TEXSCOPE_CUDA(function, ...)         \
    (::texscope::cuda::send_held_launches(), \
     ::texscope::cuda::check(function(__VA_ARGS__), #function))
