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

/// For a probe's process only. Nothing is given back: the process's end does that, and a broken
/// driver gets no chance to hang in it.
class Driver {
  public:
    /// Throws SystemError if libcuda does not load.
    static const Driver& get();

    /// With links followed, since the file's own name holds the driver's release.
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

/// That of the CUDA runtime in this build, as CUDART_VERSION; 0 if there is none.
int built_runtime_version();

}  // namespace texscope::doctor
