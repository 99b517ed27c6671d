// One run of the preprocessor with the real system and CUDA headers, as nvcc makes it. Reading
// those takes longer than a whole compile, so all that a later run needs of them is kept: which
// headers there are, and the macros that the user's conditions depend on.
#pragma once

#include <map>
#include <set>
#include <stop_token>

#include "compile/preprocess/source_files.h"

namespace texscope {

struct IncludeScan {
    /// Absolute: those of -I that are not the system's, then the guessed ones.
    std::vector<std::string> folders;
    std::vector<std::string> guessed_folders;
    std::vector<std::string> user_headers;
    /// `#define` and `#undef` lines: those that hold before the first line, and those of each
    /// system header, by the name that it is included by.
    std::string predefined;
    std::map<std::string, std::string> system_headers;
    /// By the name that they are included by.
    std::vector<std::string> missing_headers;
};

/// Cached until a directive, a flag or a header changes. Throws Error.
IncludeScan scan_includes(const SourceFiles& files, const std::stop_token& stop);

}  // namespace texscope
