// The first step for either device: the host compiler's preprocessor expands the user's macros and
// local includes. System headers are not read; each leaves only its name behind.
#pragma once

#include "compile/request.h"
#include "core/finding.h"

namespace texscope {

/// Ends the preprocessed text, followed by the entry's template arguments with macros expanded.
constexpr std::string_view template_arguments_marker = "texscope_template_arguments";

struct Preprocessed {
    std::string text;  // empty if the preprocessor failed
    std::string messages;
    /// The user's headers that were read, and where those that were not found would be.
    std::vector<std::string> watched_files;
    std::vector<std::string> guessed_folders;
    bool uses_helper = false;
};

Preprocessed preprocess(const CompileRequest& request, const std::string& source_text);

}  // namespace texscope
