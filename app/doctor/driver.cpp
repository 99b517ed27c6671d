#include "doctor/driver.h"

#include <fmt/format.h>

#include <filesystem>

namespace texscope::doctor {

const Driver& Driver::get() {
    cuda_driver();
    static const Driver driver;
    return driver;
}

std::string Driver::path() const {
    std::error_code failure;
    const std::filesystem::path real = std::filesystem::canonical(cuda_driver().path(), failure);
    return failure ? cuda_driver().path() : real.string();
}

void Driver::use_device(int index) const {
    int device = 0;
    void* context = nullptr;
    call("cuDeviceGet", &device, index);
    call("cuDevicePrimaryCtxRetain", &context, device);
    call("cuCtxSetCurrent", context);
}

void Driver::check(int result, std::string_view name) const {
    if (result == 0) return;
    // In the stub libcuda, cuGetErrorName fails too.
    const char* meaning = result == cuda_result::stub_library ? "CUDA_ERROR_STUB_LIBRARY" : nullptr;
    auto* const error_name =
        reinterpret_cast<int (*)(int, const char**)>(cuda_driver().find("cuGetErrorName"));
    if (meaning == nullptr && error_name != nullptr) error_name(result, &meaning);
    if (name.ends_with("_v2")) name.remove_suffix(3);
    throw DriverError(result, fmt::format("{} failed with {} ({})", name, result,
                                          meaning != nullptr ? meaning : "unnamed"));
}

}  // namespace texscope::doctor
