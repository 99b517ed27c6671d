// The stages about parts of the CUDA Toolkit.
#include <fmt/format.h>

#include <set>

#include "compile/backend/toolchain.h"
#include "doctor/driver.h"
#include "doctor/probe.h"
#include "trace/recording/traced_device.h"

namespace texscope::doctor {
namespace {

std::string compile_kernel(const Probe& probe) {
    constexpr int known_to_every_toolkit = 75;
    std::set<int> architectures;
    for (const Gpu& gpu : probe.gpus) architectures.insert(gpu.architecture);
    if (architectures.empty()) architectures.insert(known_to_every_toolkit);
    for (const int architecture : architectures) {
        const CompilerOutput output = compile_with_nvrtc(
            "__global__ void fill(float* out) { out[threadIdx.x] = 1; }", "fill", {architecture});
        if (output.binary.empty())
            throw SystemError(fmt::format("for sm_{}: {}", architecture, trim(output.messages)));
    }
    return fmt::format("compiled a kernel for sm_{}", fmt::join(architectures, ", sm_"));
}

std::string ask_cupti() {
    const Library cupti({trace::find_cupti().string()});
    int (*get_version)(unsigned*) = nullptr;
    cupti.require(get_version, "cuptiGetVersion");
    unsigned version = 0;
    if (const int result = get_version(&version); result != 0)
        throw SystemError(fmt::format("cuptiGetVersion failed with {}", result));
    return fmt::format("{}, API version {}", cupti.path(), version);
}

}  // namespace

void probe_nvrtc(Prober& prober) {
    prober.step(Stage::nvrtc, [&] { return compile_kernel(prober.probe); });
}

void probe_cupti(Prober& prober) { prober.step(Stage::cupti, ask_cupti); }

}  // namespace texscope::doctor
