// A compiler's messages as findings at the user's lines.
#pragma once

#include "core/finding.h"

namespace texscope {

/// Reads GCC's, Clang's and NVIDIA's styles. `files[i]` is the file that messages call
/// `source<i>`. Always gives at least one finding; one with no line of its own gets `fallback`.
std::vector<Finding> read_diagnostics(std::string_view messages,
                                      const std::vector<std::string>& files,
                                      const SourceLine& fallback);

/// Of the warnings in the user's files, those that mean a result is not defined.
std::vector<Finding> read_warnings(std::string_view messages,
                                   const std::vector<std::string>& files);

/// Maps a `source<i>` name in the generated unit to the user's file; null for any other name.
const std::string* file_behind(std::string_view name, const std::vector<std::string>& files);

}  // namespace texscope
