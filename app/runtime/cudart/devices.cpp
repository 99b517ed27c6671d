// Devices, and errors.
#include "runtime/cudart/forward.h"
#include "runtime/driver/machine.h"
#include "runtime/error_texts.h"

namespace texscope::runtime {
namespace {

/// A fault outlasts a reset, as on a GPU.
std::atomic<bool> is_device_lost = false;

void use_primary_context() {
    static CUcontext context = [] {
        CUcontext retained = nullptr;
        check(cuDevicePrimaryCtxRetain(&retained, 0));
        return retained;
    }();
    check(cuCtxSetCurrent(context));
}

}  // namespace

void start_driver() {
    static const CUresult result = cuInit(0);
    check(result);
}

void start() {
    start_driver();
    require(!is_device_lost, cudaErrorDevicesUnavailable);
    if (current_context_handle() == nullptr) use_primary_context();
}

TEXSCOPE_SAME_AS(cudaGetDeviceCount, cuDeviceGetCount)
TEXSCOPE_SAME_AS(cudaDeviceGetAttribute, cuDeviceGetAttribute)
TEXSCOPE_SAME_AS(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer)
TEXSCOPE_SAME_AS(cudaDeviceSynchronize, cuCtxSynchronize)
TEXSCOPE_SAME_AS(cudaDeviceGetLimit, cuCtxGetLimit)
TEXSCOPE_SAME_AS(cudaDeviceSetLimit, cuCtxSetLimit)
TEXSCOPE_SAME_AS(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig)
TEXSCOPE_SAME_AS(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange)
TEXSCOPE_SAME_AS(cudaGetDeviceFlags, cuCtxGetFlags)
TEXSCOPE_SAME_AS(cudaDriverGetVersion, cuDriverGetVersion)
TEXSCOPE_SAME_AS(cudaMemGetInfo, cuMemGetInfo)

TEXSCOPE_CALL(cudaGetDevice, int* device) { out(device) = 0; }
TEXSCOPE_CALL(cudaChooseDevice, int* device, const cudaDeviceProp* /*wish*/) { out(device) = 0; }
TEXSCOPE_CALL(cudaSetDeviceFlags, unsigned flags) {
    call_driver(cuDevicePrimaryCtxSetFlags, 0, flags);
}

TEXSCOPE_CALL(cudaSetDevice, int device) {
    require(device == 0, cudaErrorInvalidDevice);
    start();
    use_primary_context();
}

TEXSCOPE_SYMBOL_CALL(set_gl_device, "cudaGLSetGLDevice", int device) {
    body_cudaSetDevice_call(device);
}
TEXSCOPE_SYMBOL_CALL(start_device, "cudaInitDevice", int device) {
    require(device == 0, cudaErrorInvalidDevice);
}
// No profiler can be listening.
TEXSCOPE_SYMBOL_CALL(start_profiler, "cudaProfilerStart", ) { start(); }
TEXSCOPE_SYMBOL_CALL(stop_profiler, "cudaProfilerStop", ) { start(); }

TEXSCOPE_CALL(cudaDeviceReset, ) {
    start_driver();
    check(cuDevicePrimaryCtxReset(0));
    forget_modules();
    is_device_lost = machine().fault != 0;
    last_runtime_error() = 0;
}

// Old names, which CUDA 13 has removed.
TEXSCOPE_SYMBOL_CALL(synchronize_thread, "cudaThreadSynchronize", ) {
    call_driver(cuCtxSynchronize);
}
TEXSCOPE_SYMBOL_CALL(exit_thread, "cudaThreadExit", ) { body_cudaDeviceReset_call(); }

TEXSCOPE_CALL(cudaPeekAtLastError, ) { check(last_runtime_error()); }
TEXSCOPE_CALL(cudaGetLastError, ) { check(std::exchange(last_runtime_error(), 0)); }

}  // namespace texscope::runtime

extern "C" [[gnu::visibility("default")]] const char* cudaGetErrorName(cudaError_t error) {
    const char* const name = texscope::runtime::runtime_error_name(error);
    return name != nullptr ? name : "unrecognized error code";
}

extern "C" [[gnu::visibility("default")]] const char* cudaGetErrorString(cudaError_t error) {
    const char* const text = texscope::runtime::error_in_words(error);
    return text != nullptr ? text : cudaGetErrorName(error);
}
