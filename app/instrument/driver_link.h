// PTX to machine code by the driver's own compiler, which knows any GPU that it drives.
#pragma once

#include <string>

namespace texscope::instrument {

struct DriverOutput {
    std::string cubin;  // empty if it failed
    std::string messages;
};

/// For the GPU of the current context. `bodies` are those of the checks, or empty for a kernel
/// that has none.
DriverOutput link_in_driver(const std::string& kernel, const std::string& bodies);

}  // namespace texscope::instrument
