// PTX to a GPU's machine code: by the toolkit if it can, and otherwise by the driver.
#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "compile/cache.h"
#include "core/error.h"
#include "instrument/checked_kernel.h"
#include "instrument/driver_link.h"
#include "platform/cuda_driver.h"

namespace texscope {
namespace {

/// Makes a GPU of the architecture current on this thread, which need not be the engine's.
class CurrentGpu {
  public:
    explicit CurrentGpu(Target target) {
        constexpr int major_attribute = 75;
        constexpr int minor_attribute = 76;
        const auto attribute = [&](int which) {
            int value = 0;
            DriverFunction<int(int*, int, int)>("cuDeviceGetAttribute")(&value, which, device_);
            return value;
        };
        DriverFunction<int(unsigned)>("cuInit")(0);
        for (int index = 0; DriverFunction<int(int*, int)>("cuDeviceGet")(&device_, index) == 0;
             ++index) {
            void* context = nullptr;
            if (10 * attribute(major_attribute) + attribute(minor_attribute) !=
                    target.architecture ||
                DriverFunction<int(void**, int)>("cuDevicePrimaryCtxRetain")(&context, device_) !=
                    0)
                continue;
            DriverFunction<int(void*)>("cuCtxPushCurrent_v2")(context);
            return;
        }
        throw SystemError(
            fmt::format("neither a ptxas nor a driver here compiles for sm_{}; install a CUDA "
                        "Toolkit that knows "
                        "it, or set CUDA_HOME",
                        target.architecture));
    }
    CurrentGpu(const CurrentGpu&) = delete;
    CurrentGpu& operator=(const CurrentGpu&) = delete;
    ~CurrentGpu() {
        DriverFunction<int(void**)>("cuCtxPopCurrent_v2")(nullptr);
        DriverFunction<int(int)>("cuDevicePrimaryCtxRelease_v2")(device_);
    }

  private:
    int device_ = 0;
};

bool toolkit_assembles(Target target) {
    return source_target(target) == target && find_toolkit_program("ptxas") &&
           find_toolkit_program("nvlink");
}

CompilerOutput assemble_in_driver(const std::string& ptx, const std::string& bodies,
                                  Target target) {
    const std::string key = cache_key(
        {ptx, bodies, fmt::format("driver {} sm_{}", driver_version(), target.architecture)});
    if (std::optional<CompilerOutput> cached = find_cached_output(key)) return *cached;
    const CurrentGpu gpu(target);
    const instrument::DriverOutput linked = instrument::link_in_driver(ptx, bodies);
    CompilerOutput output{linked.cubin, linked.messages};
    if (!output.binary.empty()) cache_output(key, output);
    return output;
}

}  // namespace

CompilerOutput assemble_ptx(const std::string& ptx, Target target, const std::stop_token& stop) {
    if (!toolkit_assembles(target)) return assemble_in_driver(ptx, {}, target);
    return run_tool(
        {find_toolkit_program("ptxas").value(), fmt::format("-arch=sm_{}", target.architecture)},
        {{"kernel.ptx", ptx}}, {}, stop);
}

CompilerOutput link_with_checks(const std::string& ptx, Target target,
                                const std::stop_token& stop) {
    if (!toolkit_assembles(target))
        return assemble_in_driver(ptx, instrument::runtime_ptx(), target);
    const std::string architecture = fmt::format("-arch=sm_{}", target.architecture);
    const auto assemble = [&](std::string_view name, const std::string& text, int registers) {
        return run_tool({find_toolkit_program("ptxas").value(), "-c", architecture,
                         fmt::format("-maxrregcount={}", registers)},
                        {{name, text}}, {}, stop);
    };
    CompilerOutput kernel = assemble("kernel.ptx", ptx, instrument::kernel_registers);
    if (kernel.binary.empty()) return kernel;
    CompilerOutput bodies =
        assemble("checks.ptx", instrument::runtime_ptx(), instrument::runtime_registers);
    if (bodies.binary.empty()) return bodies;
    return run_tool({find_toolkit_program("nvlink").value(), architecture},
                    {{"kernel.cubin", kernel.binary}, {"checks.cubin", bodies.binary}}, {}, stop);
}

}  // namespace texscope
