// The CUDA device of a build without a CUDA Toolkit: there is none.
#include "device/devices.h"

namespace texscope {

DeviceList find_cuda_devices() {
    return {{}, "this build has no CUDA support (build again with a CUDA Toolkit, 11.8 or later)"};
}

std::unique_ptr<Device> open_cuda_device(std::optional<int> /*index*/, Transport /*transport*/,
                                         const GlFacts* /*gl*/, Log& /*log*/) {
    throw SystemError(find_cuda_devices().why_no_cuda);
}

}  // namespace texscope
