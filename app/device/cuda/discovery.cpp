// Which GPUs there are, and whether GL runs on one.
#include <fmt/format.h>
#include <glad/gl.h>

// After GLAD, which stands in for GL/gl.h.
#include <cuda_gl_interop.h>

#include "device/cuda/cuda_device.h"
#include "device/devices.h"

namespace texscope {
namespace {

/// The device that the calling thread's GL context runs on, or why there is none.
struct GlPlace {
    std::optional<int> device;
    std::string why_not;
};

GlPlace find_gl(const GlFacts* gl) {
    if (gl == nullptr) return {{}, "there is no GL context"};
    try {
        unsigned count = 0;
        int device = 0;
        TEXSCOPE_CUDA(cudaGLGetDevices, &count, &device, 1, cudaGLDeviceListAll);
        if (count > 0)
            return {device, fmt::format("GL runs on cuda:{} ({})", device, gl->renderer)};
        return {{},
                fmt::format("GL runs on {}, which CUDA_VISIBLE_DEVICES may hide", gl->renderer)};
    } catch (const cuda::CallError& error) {
        return {{}, fmt::format("GL runs on {}, not on this GPU. {}", gl->renderer, error.what())};
    }
}

}  // namespace

DeviceList find_cuda_devices() {
    DeviceList list;
    try {
        int version = 0;
        TEXSCOPE_CUDA(cudaDriverGetVersion, &version);
        if (version == 0) return {{}, "no NVIDIA driver was found"};
        int count = 0;
        TEXSCOPE_CUDA(cudaGetDeviceCount, &count);
        for (int index = 0; index < count; ++index) {
            cudaDeviceProp properties{};
            TEXSCOPE_CUDA(cudaGetDeviceProperties, &properties, index);
            list.cuda.push_back({fmt::format("cuda:{}", index),
                                 properties.name,
                                 {properties.major * 10 + properties.minor}});
        }
        if (count == 0) list.why_no_cuda = "the driver lists no GPU";
    } catch (const cuda::CallError& error) {
        list = {{}, error.what()};
    }
    return list;
}

std::unique_ptr<Device> open_cuda_device(std::optional<int> index, Transport transport,
                                         const GlFacts* gl, Log& log) {
    const GlPlace place = find_gl(gl);
    const int chosen = index.value_or(place.device.value_or(0));
    const bool interop = transport != Transport::staged && place.device == chosen;
    if (!interop && transport != Transport::staged) {
        const bool expected = gl == nullptr && transport == Transport::automatic;
        log.add({expected ? Severity::note : Severity::warning, "CUDA",
                 fmt::format("using the staged transport: {}", place.why_not)});
    }
    return std::make_unique<cuda::CudaDevice>(chosen, cuda_devices().cuda.at(chosen),
                                              interop ? gl : nullptr, log);
}

}  // namespace texscope
