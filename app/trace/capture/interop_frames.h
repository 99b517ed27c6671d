// Splits a capture into interop frames, each lasting from a map until nothing is mapped.
#pragma once

#include "core/interop_frame.h"
#include "trace/capture/capture.h"

namespace texscope::trace {

/// The first call of each frame.
std::vector<CallIndex> interop_frame_starts(const Capture& capture);
InteropFrame interop_frame(const Capture& capture, CallIndex start);

}  // namespace texscope::trace
