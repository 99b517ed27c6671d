// The stages that need only the CUDA driver.
#include <fmt/format.h>

#include <array>
#include <numeric>

#include "doctor/driver.h"
#include "doctor/prober.h"

namespace texscope::doctor {
namespace {

std::string load_driver(Probe& probe) {
    const Driver& driver = Driver::get();
    probe.driver_path = driver.path();
    driver.call("cuDriverGetVersion", &probe.driver_version);
    return probe.driver_path;
}

std::string compare_versions(int driver) {
    const int runtime = built_runtime_version();
    std::string text = "the driver supports CUDA " + cuda_version_text(driver);
    if (runtime != 0) text += ", the runtime is " + cuda_version_text(runtime);
    // Within a major version, a newer runtime runs on an older driver.
    if (driver / 1000 < runtime / 1000) throw SystemError(text);
    return text;
}

std::string list_devices(Probe& probe) {
    constexpr int major_attribute = 75;
    constexpr int minor_attribute = 76;
    const Driver& driver = Driver::get();
    int count = 0;
    driver.call("cuInit", 0U);
    driver.call("cuDeviceGetCount", &count);
    if (count == 0) throw DriverError(cuda_result::no_device, "cuDeviceGetCount gives 0");
    std::vector<std::string> lines;
    for (int index = 0; index < count; ++index) {
        int device = 0;
        int major = 0;
        int minor = 0;
        std::array<char, 256> name{};
        driver.call("cuDeviceGet", &device, index);
        driver.call("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
        driver.call("cuDeviceGetAttribute", &major, major_attribute, device);
        driver.call("cuDeviceGetAttribute", &minor, minor_attribute, device);
        probe.gpus.push_back({name.data(), major * 10 + minor});
        lines.push_back(fmt::format("cuda:{}: {}, sm_{}{}", index, name.data(), major, minor));
    }
    return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string use_memory(int index) {
    const Driver& driver = Driver::get();
    driver.use_device(index);
    std::vector<unsigned> sent(1 << 18);
    std::vector<unsigned> received(sent.size());
    std::iota(sent.begin(), sent.end(), 1U);
    const std::size_t bytes = sent.size() * sizeof(unsigned);
    unsigned long long memory = 0;
    driver.call("cuMemAlloc_v2", &memory, bytes);
    driver.call("cuMemcpyHtoD_v2", memory, static_cast<const void*>(sent.data()), bytes);
    driver.call("cuMemcpyDtoH_v2", static_cast<void*>(received.data()), memory, bytes);
    if (received != sent) throw SystemError("memory does not read back as it was written");
    return "1 MiB allocated, written and read back";
}

}  // namespace

void probe_cuda(Prober& prober) {
    Probe& probe = prober.probe;
    if (!prober.step(Stage::driver, [&] { return load_driver(probe); })) return;
    if (!probe.is_direct3d)
        prober.step(Stage::version, [&] { return compare_versions(probe.driver_version); });
    if (!prober.step(Stage::devices, [&] { return list_devices(probe); })) return;
    for (int index = 0; index < std::ssize(probe.gpus); ++index)
        prober.step(Stage::context, index, [&] { return use_memory(index); });
}

}  // namespace texscope::doctor
