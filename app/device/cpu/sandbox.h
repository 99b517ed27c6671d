// In the worker: a seccomp filter that limits a kernel to its memory and the socket to the device.
#pragma once

#include "platform/descriptor.h"

namespace texscope::cpu {

/// Applies the filter permanently to all threads; no new thread can start. A forbidden system call
/// then ends the worker with a fault that names it. Returns false, with nothing changed, if Linux
/// refuses the filter.
bool enter_sandbox();

std::string system_call_name(int number);

/// dlopen of a file that is open already, which works inside the sandbox too. Null if it fails.
void* load_library_from(const Descriptor& file);

}  // namespace texscope::cpu
