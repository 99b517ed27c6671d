// What CUPTI calls around each call of the program, on the thread that makes it.
#pragma once

#include <cupti_callbacks.h>

namespace texscope::recorder {

/// Never throws, and leaves errno as it was.
void on_callback(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

/// For the child of a fork, where CUDA cannot be used and a lock may be held for ever.
void stop_recording();

}  // namespace texscope::recorder
