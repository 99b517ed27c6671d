// The user's launches in flight, each under its own time limit.
#pragma once

#include <array>

#include "device/cuda/calls.h"

namespace texscope::cuda {

/// Launches go to the default stream. A kernel cannot be stopped from inside its process, so the
/// supervisor is given each launch's deadline and enforces it.
class LaunchQueue {
  public:
    explicit LaunchQueue(Log& log);
    LaunchQueue(const LaunchQueue&) = delete;
    LaunchQueue& operator=(const LaunchQueue&) = delete;
    ~LaunchQueue();

    void before_launch(double limit_seconds);
    void after_launch();
    /// Waits for every launch. Call before anything else that would wait for them.
    void drain();
    /// The time of the first launch since the last call.
    double take_kernel_seconds();

  private:
    Log& log_;
    cudaEvent_t start_ = nullptr;
    std::array<cudaEvent_t, 256> ends_{};
    std::size_t in_flight_ = 0;
    double limit_seconds_ = 0;
    double kernel_seconds_ = 0;
};

}  // namespace texscope::cuda
