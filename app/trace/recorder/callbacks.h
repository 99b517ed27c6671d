// What CUPTI calls around each call of the program, on the thread that makes it.
#pragma once

#include <cupti_callbacks.h>

namespace texscope::recorder {

/// Never throws, and leaves errno as it was.
void on_callback(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

/// For the child of a fork, where CUDA is unusable and an inherited lock may never be released.
void stop_recording();

}  // namespace texscope::recorder
