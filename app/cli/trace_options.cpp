#include "cli/trace_options.h"

#include <fmt/format.h>

#include <cmath>

#include "core/error.h"

namespace texscope {

std::optional<trace::TracedOn> traced_device_named(const std::string& name) {
    const std::string lower = lower_case(name);
    if (lower == "auto") return std::nullopt;
    if (lower == "cpu") return trace::TracedOn::cpu;
    if (is_one_of(lower, "cuda cuda:0")) return trace::TracedOn::cuda;
    throw UsageError(
        fmt::format("--device takes auto, cpu or cuda, not '{}'; the program picks among GPUs, "
                    "which CUDA_VISIBLE_DEVICES can hide",
                    name));
}

void set_launch_range(trace::RecordingOptions& options, const std::string& text) {
    constexpr double largest = 1e18;
    const std::vector<std::string_view> ends = split(text, '-');
    const auto number = [&](std::string_view end, double if_open) {
        return ends.size() == 2 && end.empty() ? if_open : parse_number(end).value_or(0);
    };
    const double first = number(ends.front(), 1);
    const double last = number(ends.back(), largest);
    if (ends.size() > 2 || !(first >= 1 && first <= last && last <= largest) ||
        first != std::floor(first) || last != std::floor(last))
        throw UsageError(fmt::format(
            "--launches takes a range that counts from 1, such as 7, 10-20 or 100-, not '{}'",
            text));
    options.first_launch = static_cast<u64>(first);
    options.last_launch = static_cast<u64>(last);
}

void set_budget(trace::RecordingOptions& options, const std::string& text) {
    const std::string lower = lower_case(text);
    const std::size_t end = std::min(lower.find_first_not_of("0123456789."), lower.size());
    const std::string_view unit = trim(std::string_view(lower).substr(end));
    const bool has_unit = is_one_of(unit, "k kb kib m mb mib g gb gib t tb tib") && !unit.empty();
    const double scale = has_unit ? std::pow(1024, std::string_view("bkmgt").find(unit[0])) : 1;
    const double bytes = parse_number(lower.substr(0, end)).value_or(-1) * scale;
    if ((!has_unit && !unit.empty() && unit != "b") || !(bytes >= 0 && bytes <= 1e18))
        throw UsageError(fmt::format("--budget takes a size such as 500M or 4G, not '{}'", text));
    options.budget_bytes = static_cast<u64>(bytes);
}

void set_wait(trace::RecordingOptions& options, const std::string& text) {
    options.wait_seconds = parse_number(text).value_or(-1);
    if (!(options.wait_seconds >= 0 && options.wait_seconds <= 86400))
        throw UsageError(fmt::format("--wait takes seconds from 0 to 86400, not '{}'", text));
}

}  // namespace texscope
