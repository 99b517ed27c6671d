#include "device/devices.h"

#include <fmt/format.h>

#include "device/cpu/cpu_device.h"

namespace texscope {

const DeviceList& cuda_devices() {
    static const DeviceList list = find_cuda_devices();
    return list;
}

std::unique_ptr<Device> open_device(std::string_view id, Transport transport, const GlFacts* gl,
                                    Log& log) {
    const std::string wanted = lower_case(trim(id));
    if (wanted == "cpu") return make_cpu_device();
    if (wanted != "auto" && wanted != "cuda" && !wanted.starts_with("cuda:")) {
        throw UsageError(
            fmt::format("unknown device '{}'; choose from auto, cpu, cuda:0, cuda:1, ...", id));
    }
    const DeviceList& found = cuda_devices();
    if (wanted == "auto") {
        try {
            if (!found.cuda.empty()) return open_cuda_device(std::nullopt, transport, gl, log);
            log.note("device", fmt::format("using the CPU device: {}", found.why_no_cuda));
        } catch (const SystemError& error) {
            log.warning("device", fmt::format("using the CPU device: {}", error.what()));
        }
        if (transport == Transport::interop || transport == Transport::staged) {
            log.warning("device", fmt::format("the {} transport needs a GPU, so it is not used",
                                              name_of(transport)));
        }
        return make_cpu_device();
    }
    if (found.cuda.empty())
        throw SystemError(
            fmt::format("cannot use {}: {}; --device cpu needs no GPU", wanted, found.why_no_cuda));
    if (wanted == "cuda") return open_cuda_device(std::nullopt, transport, gl, log);
    std::vector<std::string_view> ids;
    for (const DeviceInfo& info : found.cuda) {
        if (info.id == wanted)
            return open_cuda_device(static_cast<int>(ids.size()), transport, gl, log);
        ids.push_back(info.id);
    }
    throw UsageError(
        fmt::format("there is no device {}; choose from cpu, {}", wanted, fmt::join(ids, ", ")));
}

}  // namespace texscope
