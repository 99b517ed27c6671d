// Follows a capture while it is written, and adds what only the program's files can tell: the line
// of each call, the declaration of each kernel, and copies of those sources.
#pragma once

#include <filesystem>
#include <set>

#include "platform/descriptor.h"
#include "trace/recording/debug_info.h"

namespace texscope::trace {

class Annotator {
  public:
    Annotator(std::filesystem::path folder, bool copies_sources);

    /// The events to append for what has been written since the last call.
    std::string annotate();

  private:
    struct Source {
        std::string text;
        std::string copy;
        std::vector<std::string> includes;
    };

    std::string annotate_stack(std::string_view line);
    std::string annotate_kernel(const std::string& symbol, std::vector<std::string> files);
    /// Empty if the file cannot be read.
    const Source& source(const std::string& file);

    std::filesystem::path folder_;
    bool copies_sources_;
    Descriptor log_;
    std::string unread_;
    DebugInfo debug_info_;
    std::map<std::string, Source> sources_;
    std::set<std::string> kernels_found_;
};

}  // namespace texscope::trace
