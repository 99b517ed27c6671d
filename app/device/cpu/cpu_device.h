// The device that is always there: kernels built by the host compiler, on all cores.
#pragma once

#include "device/device.h"

namespace texscope {

std::unique_ptr<Device> make_cpu_device();

}  // namespace texscope
