// In the worker: a seccomp filter that limits a kernel to its memory and the socket to the device.
#pragma once

namespace texscope::cpu {

/// Applies the filter permanently to all threads; no new thread can start. A forbidden system call
/// then ends the worker with a fault that names it. Returns false, with nothing changed, if Linux
/// refuses the filter.
bool enter_sandbox();

std::string system_call_name(int number);

}  // namespace texscope::cpu
