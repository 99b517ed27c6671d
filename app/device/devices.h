// Finding and opening devices.
#pragma once

#include "core/log.h"
#include "device/device.h"
#include "gl/context.h"

namespace texscope {

struct DeviceList {
    std::vector<DeviceInfo> cuda;
    std::string why_no_cuda;  // empty if there is a CUDA device
};

/// Starts the CUDA driver the first time, which can take a second.
const DeviceList& cuda_devices();
DeviceInfo cpu_device_info();
/// Whether CPU kernels are blocked from files, sockets and processes. Tested on the first call.
bool cpu_has_sandbox();

/// `id` is auto, cpu, cuda or cuda:N. `gl` describes the calling thread's context; it is null if
/// there is none. Throws UsageError or SystemError.
std::unique_ptr<Device> open_device(std::string_view id, Transport transport, const GlFacts* gl,
                                    Log& log);

// Defined in cuda/ or, without a toolkit, in no_cuda/.
DeviceList find_cuda_devices();
/// Without an index, the device that GL runs on, or else the first.
std::unique_ptr<Device> open_cuda_device(std::optional<int> index, Transport transport,
                                         const GlFacts* gl, Log& log);

}  // namespace texscope
