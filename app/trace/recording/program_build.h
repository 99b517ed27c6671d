// Builds a user's sources into a program that can be traced.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "trace/recording/traced_device.h"

namespace texscope::trace {

struct BuildRequest {
    /// Sources and flags, as nvcc takes them. The first source names the program.
    std::vector<std::string> words;
    TracedOn device = TracedOn::cuda;
    /// That the words' paths start from; empty for the working directory.
    std::filesystem::path folder;
};

struct BuiltProgram {
    /// In the cache; empty if the build failed.
    std::filesystem::path path;
    /// The compiler's, warnings too.
    std::string messages;
};

bool is_source_file(std::string_view word);

/// Builds only if a source, a header or a library has changed since. Throws Error.
BuiltProgram build_program(const BuildRequest& request, const std::stop_token& stop = {});

}  // namespace texscope::trace
