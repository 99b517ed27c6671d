#include "device/cuda/calls.h"

#include <fmt/format.h>

#include "core/cuda_result.h"
#include "device/device.h"
#include "platform/recovery_memory.h"

namespace texscope::cuda {
namespace {

std::string_view advice(cudaError_t error) {
    switch (error) {
        case cudaErrorMemoryAllocation:
            return "choose a smaller size or format, turn checks off, or close other GPU programs";
        case cudaErrorInsufficientDriver:
            return "install an NVIDIA driver that is as new as the CUDA Toolkit";
        case cudaErrorNoDevice:
            return "check that nvidia-smi lists a GPU and that CUDA_VISIBLE_DEVICES does not hide "
                   "it";
        case cudaErrorStubLibrary: return "take the toolkit's stubs folder out of LD_LIBRARY_PATH";
        case cudaErrorSystemDriverMismatch: return "reboot to finish the driver update";
        case cudaErrorDevicesUnavailable: return "another process holds the GPU exclusively";
        case cudaErrorInvalidGraphicsContext:
        case cudaErrorOperatingSystem:
        case cudaErrorUnknown:
            return "with a GL call this means that GL is not on an NVIDIA GPU; on a laptop with "
                   "two GPUs, start texscope with "
                   "__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia";
        case cudaErrorInvalidValue: return "this GPU may not take the size or format; try another";
        case cudaErrorNoKernelImageForDevice:
        case cudaErrorInvalidKernelImage:
        case cudaErrorUnsupportedPtxVersion:
            return "use a CUDA Toolkit that suits the driver and the GPU";
        case cudaErrorLaunchOutOfResources:
            return "the kernel needs too many registers for this block; choose a smaller one";
        default: return "try again, or choose the CPU device";
    }
}

std::string describe(cudaError_t error, std::string_view call) {
    return fmt::format("{} failed with {} ({}: {})", call, static_cast<int>(error),
                       cudaGetErrorName(error), cudaGetErrorString(error));
}

}  // namespace

CallError::CallError(cudaError_t error, std::string_view call)
    : SystemError(fmt::format("{}; {}", describe(error, call), advice(error))), code(error) {}

void check(cudaError_t result, std::string_view call) {
    if (result == cudaSuccess) return;
    cudaGetLastError();
    if (!cuda_result::ends_cuda(result)) throw CallError(result, call);
    const std::string detail = "the kernel faulted on the GPU: " + describe(result, call);
    if (RecoveryMemory* recovery = RecoveryMemory::inherited()) recovery->abandon_process(detail);
    throw KernelFault(KernelFault::Kind::crashed, detail);
}

void check_quietly(cudaError_t result, std::string_view call, Log& log) noexcept {
    try {
        check(result, call);
    } catch (const Error& error) {
        log.error("CUDA", error.what());
    }
}

DriverLog::DriverLog(Log& log) {
    using Callback = void (*)(void* user, int level, char* message, std::size_t length);
    auto* const subscribe = reinterpret_cast<CUresult (*)(Callback, void*, void**)>(
        find_driver_function("cuLogsRegisterCallback"));
    const Callback forward = [](void* user, int /*level*/, char* message, std::size_t length) {
        static_cast<Log*>(user)->warning("driver",
                                         std::string(trim({message, strnlen(message, length)})));
    };
    if (subscribe != nullptr)
        check(subscribe(forward, &log, &registration_), "cuLogsRegisterCallback");
}

DriverLog::~DriverLog() {
    auto* const unsubscribe =
        reinterpret_cast<CUresult (*)(void*)>(find_driver_function("cuLogsUnregisterCallback"));
    if (registration_ != nullptr && unsubscribe != nullptr) unsubscribe(registration_);
}

}  // namespace texscope::cuda
