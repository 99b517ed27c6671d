// The program's resources, as the checks are told of them. Hold the registry's lock.
#pragma once

#include "instrument/cuda/driver_backend.h"
#include "trace/recorder/registry.h"

namespace texscope::recorder {

/// All but the launch itself. Its ids are the registry's. It refers to `backend`, whose memory may
/// lie where the program's was.
instrument::LaunchRequest describe_resources(CUcontext context,
                                             const instrument::DriverBackend& backend);

}  // namespace texscope::recorder
