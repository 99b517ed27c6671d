#include "trace/recorder/error_names.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "platform/cuda_driver.h"

namespace texscope::recorder {

std::string driver_error_name(int result) {
    const char* name = nullptr;
    TEXSCOPE_DRIVER(cuGetErrorName, static_cast<CUresult>(result), &name);
    return name != nullptr ? name : "unknown error";
}

std::string runtime_error_name(int result) {
    // Made by CMake from the enumeration in driver_types.h.
    constexpr std::pair<cudaError_t, const char*> names[] = {
#include "runtime_errors.inc"
    };
    for (const auto& name : names) {
        if (name.first == result) return name.second;
    }
    return driver_error_name(result);
}

}  // namespace texscope::recorder
