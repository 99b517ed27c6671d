// A step of the built-in copy kernel through interop, beside cudaMemcpy in the same run.
#include <fmt/format.h>

#include <random>

#include "device/cuda/calls.h"
#include "pipeline/pipeline.h"

namespace texscope {
namespace {

constexpr int repeats = 21;
constexpr int steps_in_frame = 100;

double median_microseconds(const std::function<void()>& work) {
    std::vector<double> times;
    for (int i = 0; i < repeats; ++i) {
        const auto start = std::chrono::steady_clock::now();
        work();
        times.push_back(
            std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                .count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

void measure() {
    Log log;
    const std::unique_ptr<GlContext> context = make_offscreen_context(OffscreenChoice::nvidia_only);
    Pipeline pipeline(log, current_gl_facts());
    Settings settings;
    apply_settings_json(
        settings,
        R"({"device": "cuda", "kernel": "copy", "input": "zero", "size": "3840x2160", "format": "rgba32f", "swap_each_step": true})");
    pipeline.configure(settings);
    Device& device = pipeline.device();
    fmt::print("{}, transport {}, {}\n", device.info().name, name_of(pipeline.transport()),
               to_string(pipeline.plan().input));

    Image noise(pipeline.plan().input);
    std::mt19937 random(1);
    // Exponents stay below all ones, so that the checks meet no NaN.
    for (u8& byte : noise.bytes()) byte = static_cast<u8>(random() & 0xbf);
    pipeline.texture(input_key).upload(noise);
    const std::array buffers{device.make_buffer(noise.bytes().size()),
                             device.make_buffer(noise.bytes().size())};
    device.write(buffers[0]->address(), noise.bytes());
    const double baseline =
        median_microseconds([&] {
            for (int i = 0; i < steps_in_frame; ++i) {
                TEXSCOPE_CUDA(cudaMemcpyAsync,
                              reinterpret_cast<void*>(buffers[1 - i % 2]->address()),
                              reinterpret_cast<void*>(buffers[i % 2]->address()),
                              noise.bytes().size(), cudaMemcpyDeviceToDevice);
            }
            TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
        }) /
        steps_in_frame;
    fmt::print("cudaMemcpy, device to device   {:7.1f} us\n", baseline);

    for (const bool checks : {false, true}) {
        settings.checks = checks;
        pipeline.configure(settings);
        pipeline.compile_if_wanted();
        pipeline.step(2);
        const DeviceCounters before = device.counters();
        const double frame = median_microseconds([&] { pipeline.step(1); });
        const u64 maps = device.counters().maps - before.maps;
        const u64 unmaps = device.counters().unmaps - before.unmaps;
        const Device::Access access(device);
        const double step =
            median_microseconds([&] { pipeline.step(steps_in_frame); }) / steps_in_frame;
        fmt::print("copy step, checks {:<3}          {:7.1f} us, {:.2f}x\n", checks ? "on" : "off",
                   step, step / baseline);
        fmt::print(
            "frame of one step, checks {:<3}  {:7.1f} us; {} frames had {} maps and {} unmaps\n",
            checks ? "on" : "off", frame, repeats, maps, unmaps);
    }
}

}  // namespace
}  // namespace texscope

int main() {
    try {
        texscope::measure();
        return 0;
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        return 1;
    }
}
