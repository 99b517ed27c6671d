#include "cli/option_values.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/scene.h"
#include "core/limits.h"
#include "io/image_file.h"
#include "lesson/lesson.h"
#include "platform/files.h"

namespace texscope {
namespace {

std::vector<double> parse_numbers(const std::string& text, std::string_view option,
                                  std::size_t least, std::size_t most) {
    std::vector<double> numbers;
    const std::vector<std::string_view> parts = split(text, ',');
    for (const std::string_view part : parts) {
        if (const std::optional<double> number = parse_number(part)) numbers.push_back(*number);
    }
    if (numbers.size() != parts.size() || numbers.size() < least || numbers.size() > most)
        throw UsageError(
            fmt::format("{} takes two numbers X,Y, or X,Y,Z for a texture with a depth, not '{}'",
                        option, text));
    return numbers;
}

bool is_whole_between(double number, double low, double high) {
    return number >= low && number <= high && number == std::floor(number);
}

u64 whole_number(const std::string& text, std::string_view option, u64 low, u64 high) {
    const double number = parse_number(text).value_or(-1);
    if (!is_whole_between(number, static_cast<double>(low), static_cast<double>(high)))
        throw UsageError(fmt::format("{} takes a whole number from {} to {}, not '{}'", option, low,
                                     high, text));
    return static_cast<u64>(number);
}

/// Checks the output path up front, so that a bad path fails before a long run.
void require_savable(const std::string& path) {
    require_savable_name(path);
    require_writable(path);
}

TexelPlace parse_texel(const std::string& text, const std::string& option) {
    std::vector<double> place = parse_numbers(text, option, 2, 3);
    place.resize(3);
    if (!std::ranges::all_of(place, [](double number) { return is_whole_between(number, 0, 1e9); }))
        throw UsageError(fmt::format("{} takes a texel's column and row, not '{}'", option, text));
    return {static_cast<int>(place[0]), static_cast<int>(place[1]), static_cast<int>(place[2])};
}

/// The window shows the picture, and needs no file.
WatchOption parse_watch(const std::string& text, bool is_shown) {
    const std::size_t equals = is_shown ? std::min(text.find('='), text.size()) : text.find('=');
    const std::size_t colon = text.rfind(':', equals);
    if (equals == std::string::npos || colon == std::string::npos || colon == 0 ||
        colon + 1 == equals)
        throw UsageError(
            fmt::format("--watch takes LINE:NAME=FILE, such as 12:sum=sum.npy or "
                        "blur.cuh:12:c.x@3=third.exr, not '{}'",
                        text));
    const std::size_t line = text.rfind(':', colon - 1) + 1;
    const std::string name = text.substr(colon + 1, equals - colon - 1);
    const std::size_t at = name.find('@');
    WatchOption watch{{text.substr(0, line > 0 ? line - 1 : 0),
                       static_cast<int>(whole_number(text.substr(line, colon - line),
                                                     "--watch's line", 1, 1'000'000'000))},
                      name.substr(0, at),
                      {},
                      text.substr(std::min(equals + 1, text.size()))};
    if (at != std::string::npos)
        watch.visit = whole_number(name.substr(at + 1), "--watch's round", 1, 1'000'000'000) - 1;
    if (is_shown && !watch.file.empty())
        throw UsageError(
            "the window shows --watch LINE:NAME, and saves no file; run and replay do");
    if (!is_shown) require_savable(watch.file);
    return watch;
}

void interpret_fetches(const TypedOptions& typed, Options& options) {
    for (const std::string& text : typed.at)
        options.at.push_back(parse_numbers(text, "--at", 1, 4));
    if (typed.level) options.level = parse_number(*typed.level);
    if (typed.level && !options.level)
        throw UsageError(fmt::format("--level takes a number, not '{}'", *typed.level));
    if (typed.dpdx) options.gradients[0] = parse_numbers(*typed.dpdx, "--dpdx", 1, 3);
    if (typed.dpdy) options.gradients[1] = parse_numbers(*typed.dpdy, "--dpdy", 1, 3);
    constexpr std::string_view channels[] = {"r", "g", "b", "a"};
    if (typed.gather)
        options.gathered_channel =
            static_cast<int>(index_of_name(channels, *typed.gather, "channel to gather"));
    const std::array forms{typed.level.has_value(), typed.dpdx || typed.dpdy,
                           typed.gather.has_value()};
    if (std::ranges::count(forms, true) > 1)
        throw UsageError(
            "a fetch takes only one of --level, gradients (--dpdx, --dpdy) and --gather");
}

}  // namespace

void interpret(const TypedOptions& typed, Options& options) {
    if (typed.steps) options.steps = whole_number(*typed.steps, "--steps", 0, limits::steps);
    if (typed.frames)
        options.timed_frames = whole_number(*typed.frames, "--time-frames", 2, 10'000'000);
    if (typed.call)
        options.call =
            static_cast<u32>(whole_number(*typed.call, "--call", 1, limits::capture_calls));
    if (typed.history) options.history = parse_texel(*typed.history, "--history");
    for (const std::string& text : typed.debugged)
        options.debugged.push_back(parse_texel(text, "--debug"));
    for (const std::string& text : typed.watches)
        options.watches.push_back(parse_watch(text, options.needs_window()));
    if (options.debugged.size() > 2)
        throw UsageError("--debug can be given twice, to compare two threads, but no more");
    if (options.steps == 0U && options.debugs())
        throw UsageError("--debug and --watch need at least one step");
    if (typed.compare && lower_case(*typed.compare) != "cpu")
        throw UsageError(fmt::format("--compare takes 'cpu', not '{}'; for a file, use --reference",
                                     *typed.compare));
    options.compare_with_cpu = typed.compare.has_value();
    if (!options.screenshot.empty() && (options.compare_with_cpu || !typed.saves.empty()))
        throw UsageError("--screenshot cannot be combined with --compare or --save");
    if (options.steps == 0U && (options.history || options.compare_with_cpu))
        throw UsageError("--history and --compare need at least one step");
    interpret_fetches(typed, options);
    for (const std::string& text : typed.saves) {
        const auto [name, path] = split_assignment(text, "--save");
        require_savable(options.saves[name] = path);
    }
    for (const std::string* path : {&options.output, &options.screenshot}) {
        if (!path->empty()) require_savable(*path);
    }
    if (typed.window_size) options.window_size = parse_size(*typed.window_size, "--window-size");
    if (const Size size = options.window_size.value_or(Size{1280, 720});
        size.width < 640 || size.height < 400 || std::max(size.width, size.height) > 8192) {
        throw UsageError("--window-size must be from 640x400 to 8192x8192");
    }
    if (typed.scale) options.scale = parse_number(*typed.scale).value_or(0);
    if (options.scale && !(*options.scale >= 0.5 && *options.scale <= 4))
        throw UsageError(
            fmt::format("--scale takes a number from 0.5 to 4, not '{}'", *typed.scale));
}

void interpret_lesson(const TypedOptions& typed, Options& options) {
    LessonOptions& chosen = options.lesson;
    if (chosen.name.empty() &&
        (typed.part || chosen.prints || chosen.fixed || !options.screenshot.empty()))
        throw UsageError("name a lesson; texscope lesson lists them");
    chosen.prints =
        chosen.prints || !chosen.keep.empty() || (options.json && options.screenshot.empty());
    if (chosen.prints && !options.screenshot.empty())
        throw UsageError("--screenshot cannot be combined with --print");
    const std::size_t parts =
        chosen.name.empty() ? 0 : lesson::open_lesson(chosen.name).parts.size();
    if (typed.part) chosen.part = whole_number(*typed.part, "--part", 1, parts);
}

}  // namespace texscope
