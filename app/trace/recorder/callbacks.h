// What happens around each call of the program, on the thread that makes it.
#pragma once

#include "core/api_call.h"

namespace texscope::recorder {

/// Never throws, and leaves errno as it was. The recorder's own calls are ignored.
void on_api_call(const ApiCall& call);
/// The same for a call that the recorder makes in the program's place.
void on_own_call(const ApiCall& call);

/// For the child of a fork, where CUDA is unusable and an inherited lock may never be released.
void stop_recording();

}  // namespace texscope::recorder
