// What the benchmarks share: a pipeline on random texels, medians, and rows of a Markdown table.
#pragma once

#include <fmt/format.h>

#include <random>

#include "pipeline/pipeline.h"

namespace texscope::bench {

inline double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

/// After one run that is not counted.
inline double median_seconds(int repeats, const std::function<void()>& work) {
    work();
    std::vector<double> times(repeats);
    for (double& time : times) time = seconds_of(work);
    return median(times);
}

inline std::string time_text(double seconds) {
    if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
    return seconds < 1e-3 ? fmt::format("{:.0f} µs", seconds * 1e6)
                          : fmt::format("{:.3g} ms", seconds * 1e3);
}

inline void print_row(std::string_view work, double seconds, std::string_view baseline,
                      double baseline_seconds) {
    const bool is_far_quicker = seconds * 2 < baseline_seconds;
    fmt::print("| {} | {} | {} | {} | {} |\n", work, time_text(seconds), baseline,
               time_text(baseline_seconds),
               is_far_quicker ? fmt::format("{:.1f}x faster", baseline_seconds / seconds)
                              : fmt::format("{:.2f}x", seconds / baseline_seconds));
    std::fflush(stdout);
}

/// Random bytes, but for the exponents of floats, which stay small.
inline Image random_texels(const Shape& shape) {
    Image image(shape);
    std::mt19937_64 random(1);
    const u64 mask = shape.format->is_float() ? 0x3fff3fff3fff3fff : ~u64{0};
    for (std::size_t at = 0; at + sizeof(u64) <= image.bytes().size(); at += sizeof(u64)) {
        const u64 word = random() & mask;
        std::memcpy(&image.bytes()[at], &word, sizeof word);
    }
    return image;
}

/// A built-in with its presets, then `json`; compiled, on random texels.
inline void set_up(Pipeline& pipeline, const std::string& device, const std::string& kernel,
                   std::string_view json) {
    Settings settings = with_kernel({}, kernel);
    settings.device = device;
    settings.input.name = "zero";
    apply_settings_json(settings, json);
    pipeline.configure(settings);
    pipeline.compile_if_wanted();
    pipeline.texture(input_key).upload(random_texels(pipeline.plan().input));
    if (!pipeline.can_step() || !pipeline.step(2)) throw Error(kernel + " does not run");
}

}  // namespace texscope::bench
