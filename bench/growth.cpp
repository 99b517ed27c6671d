// Time and memory against texels, and whether anything piles up in a long run:
// texscope-bench-growth cpu|cuda [sizes] [soak]
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "device/devices.h"
#include "scene.h"

namespace texscope::bench {
namespace {

constexpr double mebibyte = 1 << 20;

double resident_bytes() {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void sizes(Log& log, const std::string& device, const std::optional<GlFacts>& gl) {
    fmt::print(
        "| Side | A step of warp with checks | For each texel | Device memory for each texel "
        "|\n|---|---|---|---|\n");
    Pipeline pipeline(log, gl);
    set_up(pipeline, device, "warp", R"({"size": "16x16"})");
    const double before = static_cast<double>(pipeline.device().memory_in_use());
    for (int side = 1024; side <= 16384; side *= 2) {
        set_up(pipeline, device, "warp",
               fmt::format(R"({{"size": "{0}x{0}", "timeout": 60}})", side));
        const Device::Access access(pipeline.device());
        const int steps = device == "cpu" ? 1 : 20;
        const double seconds = median_seconds(3, [&] { pipeline.step(steps); }) / steps;
        const double texels = 1.0 * side * side;
        fmt::print("| {} | {} | {:.3g} ns | {:.1f} bytes |\n", side, time_text(seconds),
                   seconds * 1e9 / texels,
                   (static_cast<double>(pipeline.device().memory_in_use()) - before) / texels);
    }
}

void soak(Log& log, const std::string& device, const std::optional<GlFacts>& gl) {
    constexpr int changes = 1000;
    constexpr int frames_between = 100;
    const char* const kernels[] = {"copy", "invert", "warp"};
    const char* const formats[] = {"rgba8", "r32f"};
    // The same set-up comes round again after this many changes.
    constexpr int cycle = 3 * 2 * 7;
    fmt::print(
        "| Frames | Changes | Memory | Device memory | Open files | Living textures and objects "
        "|\n|---|---|---|---|---|---|\n");
    Pipeline pipeline(log, gl);
    for (int change = 1; change <= changes; ++change) {
        Settings settings = with_kernel({}, kernels[change % 3]);
        apply_settings_json(
            settings, fmt::format(R"({{"device": "{}", "format": "{}", "size": "{}x24"}})", device,
                                  formats[change % 2], 16 + 5 * (change % 7)));
        pipeline.configure(settings);
        pipeline.compile_if_wanted();
        for (int frame = 0; frame < frames_between; ++frame) {
            if (!pipeline.step(1)) throw Error("a step failed");
        }
        if ((changes - change) % (11 * cycle) != 0) continue;
        const std::filesystem::directory_iterator files("/proc/self/fd");
        fmt::print(
            "| {} | {} | {:.1f} MiB | {:.1f} MiB | {} | {} |\n",
            with_commas(change * frames_between), with_commas(change), resident_bytes() / mebibyte,
            static_cast<double>(pipeline.device().memory_in_use()) / mebibyte,
            std::distance(begin(files), end(files)), pipeline.device().counters().living_handles);
        std::fflush(stdout);
    }
}

}  // namespace
}  // namespace texscope::bench

int main(int argc, char** argv) {
    using namespace texscope;
    const std::string device = argc > 1 ? argv[1] : "cpu";
    if (device.starts_with('-'))
        return fmt::print("texscope-bench-growth [cpu|cuda] [soak] [sizes]\n"), 0;
    const auto is_asked = [&](std::string_view name) {
        return argc < 3 || std::count(argv + 2, argv + argc, name) > 0;
    };
    try {
        Log log;
        const auto context =
            device == "cpu" ? nullptr : make_offscreen_context(OffscreenChoice::nvidia_only);
        const std::optional<GlFacts> gl =
            context ? std::optional(current_gl_facts()) : std::nullopt;
        // The soak comes first, as memory that a driver has kept from large textures could hide a
        // leak.
        if (is_asked("soak")) bench::soak(log, device, gl);
        if (is_asked("sizes")) bench::sizes(log, device, gl);
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
