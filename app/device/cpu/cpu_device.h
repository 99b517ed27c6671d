// The CPU device, which is always available. A worker process runs its kernels on all cores.
#pragma once

#include "device/device.h"

namespace texscope {

std::unique_ptr<Device> make_cpu_device();

}  // namespace texscope
