// Validates and converts the command-line options that are not settings.
#pragma once

#include "cli/options.h"

namespace texscope {

struct TypedOptions {
    std::optional<std::string> steps, call, part, frames, history, level, dpdx, dpdy, gather,
        compare, window_size, scale;
    std::vector<std::string> at, saves, debugged, watches;
};

/// These throw UsageError naming the option, or FileError.
void interpret(const TypedOptions& typed, Options& options);
void interpret_lesson(const TypedOptions& typed, Options& options);

}  // namespace texscope
