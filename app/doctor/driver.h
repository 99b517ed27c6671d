// The driver API by name, so that the doctor probes a GPU even in a build without the toolkit.
#pragma once

#include <string>
#include <string_view>

#include "core/cuda_result.h"
#include "core/error.h"
#include "platform/cuda_driver.h"

namespace texscope::doctor {

class DriverError : public SystemError {
  public:
    DriverError(int result, const std::string& message) : SystemError(message), code(result) {}
    int code;
};

/// For probe processes only. Nothing is released before the process exits, because a broken driver
/// could hang during cleanup.
class Driver {
  public:
    /// Throws SystemError if libcuda does not load.
    static const Driver& get();

    /// The library's path with symlinks resolved, since the real file name holds the driver
    /// version.
    std::string path() const;
    /// Makes the device's primary context current.
    void use_device(int index) const;

    /// The arguments must have exactly the types in cuda.h, with handles as `void*`.
    /// Throws DriverError, or SystemError if there is no such function.
    template <class... Arguments>
    void call(const char* name, Arguments... arguments) const {
        int (*function)(Arguments...) = nullptr;
        cuda_driver().require(function, name);
        check(function(arguments...), name);
    }

  private:
    void check(int result, std::string_view name) const;
};

/// The CUDART_VERSION of this build; 0 if it was built without the CUDA Toolkit.
int built_runtime_version();

}  // namespace texscope::doctor
