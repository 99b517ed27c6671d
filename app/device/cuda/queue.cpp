#include "device/cuda/queue.h"

#include <utility>

#include "platform/recovery_memory.h"

namespace texscope::cuda {
namespace {

void arm(double seconds) {
    if (RecoveryMemory* recovery = RecoveryMemory::inherited())
        recovery->arm(std::chrono::duration<double>(seconds));
}

bool ends_at_once(cudaEvent_t event) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
    cudaError_t state = cudaEventQuery(event);
    while (state == cudaErrorNotReady && std::chrono::steady_clock::now() < deadline)
        state = cudaEventQuery(event);
    return state == cudaSuccess;
}

}  // namespace

LaunchQueue::LaunchQueue(Log& log) : log_(log) {
    TEXSCOPE_CUDA(cudaEventCreate, &start_);
    for (cudaEvent_t& end : ends_)
        TEXSCOPE_CUDA(cudaEventCreateWithFlags, &end,
                      &end == ends_.data() ? cudaEventDefault : cudaEventDisableTiming);
}

LaunchQueue::~LaunchQueue() {
    check_quietly(cudaEventDestroy(start_), "cudaEventDestroy", log_);
    for (cudaEvent_t end : ends_) check_quietly(cudaEventDestroy(end), "cudaEventDestroy", log_);
}

void LaunchQueue::before_launch(double limit_seconds) {
    if (in_flight_ == ends_.size()) drain();
    limit_seconds_ = limit_seconds;
    if (in_flight_ == 0) TEXSCOPE_CUDA(cudaEventRecord, start_);
}

void LaunchQueue::after_launch() {
    if (in_flight_ == 0) arm(limit_seconds_);
    TEXSCOPE_CUDA(cudaEventRecord, ends_[in_flight_++]);
}

void LaunchQueue::drain() {
    const std::size_t launches = std::exchange(in_flight_, 0);
    if (launches == 0) return;
    // Try the last event first: synchronizing on each of many short launches would add about 10%.
    const bool all_ended = launches > 1 && ends_at_once(ends_[launches - 1]);
    for (std::size_t i = 0; i < launches && !all_ended; ++i) {
        arm(limit_seconds_);
        TEXSCOPE_CUDA(cudaEventSynchronize, ends_[i]);
    }
    if (RecoveryMemory* recovery = RecoveryMemory::inherited()) recovery->disarm();
    float milliseconds = 0;
    TEXSCOPE_CUDA(cudaEventElapsedTime, &milliseconds, start_, ends_[0]);
    if (kernel_seconds_ == 0) kernel_seconds_ = milliseconds / 1000.0;
}

double LaunchQueue::take_kernel_seconds() { return std::exchange(kernel_seconds_, 0); }

}  // namespace texscope::cuda
