// Runs the CPU device's launches, so that a kernel's crash or hang does not affect the window.
#pragma once

namespace texscope::cpu {

/// Answers the requests of protocol.h until the device is gone.
[[noreturn]] void serve();

}  // namespace texscope::cpu
