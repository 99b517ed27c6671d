// A context and a kernel for the driver API. Nothing here is the mistake.
#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define CHECK(call) require(call, #call)

// For CUresult and nvrtcResult, in both of which 0 is success.
inline void require(int result, const char* call) {
    if (result == 0) return;
    std::printf("%s failed with %d\n", call, result);
    std::exit(1);
}

// Makes the first device's primary context current.
inline CUdevice open_device() {
    CUdevice device = 0;
    CUcontext context = nullptr;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    return device;
}

inline CUmodule compile(const char* source, CUdevice device) {
    int major = 0, minor = 0;
    CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    const std::string architecture = "-arch=compute_" + std::to_string(major * 10 + minor);
    const char* options[] = {architecture.c_str()};

    nvrtcProgram program = nullptr;
    size_t bytes = 0;
    CHECK(nvrtcCreateProgram(&program, source, "kernel.cu", 0, nullptr, nullptr));
    CHECK(nvrtcCompileProgram(program, 1, options));
    CHECK(nvrtcGetPTXSize(program, &bytes));
    std::vector<char> code(bytes);
    CHECK(nvrtcGetPTX(program, code.data()));
    CHECK(nvrtcDestroyProgram(&program));

    CUmodule module = nullptr;
    CHECK(cuModuleLoadData(&module, code.data()));
    return module;
}
