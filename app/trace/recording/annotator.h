// Follows a capture while it is written, and adds what only the program's files can tell: the line
// of each call, the declaration of each kernel, and copies of their source.
#pragma once

#include <filesystem>
#include <set>

#include "platform/descriptor.h"
#include "trace/recording/debug_info.h"
#include "trace/recording/recording.h"

namespace texscope::trace {

class Annotator {
  public:
    Annotator(std::filesystem::path folder, SourceCopies copies);

    /// The events to append for what has been written since the last call.
    std::string annotate();

  private:
    struct Source {
        std::string text;
        std::string code;  // the part of `text` that is C++, on the same lines
        std::string copy;
        std::vector<std::string> includes;
        std::optional<std::string> written;  // the text last written to the copy
    };

    std::string annotate_stack(std::string_view line);
    /// For the events of checked kernels, whose PTX names files and lines.
    std::string annotate_code(std::string_view line);
    void annotate_site(std::string_view line);
    /// The PTX and the host code may have different paths for one file.
    std::string known_name(const std::string& file) const;
    std::string annotate_kernel(const std::string& symbol, std::vector<std::string> files);
    /// For a partial copy: its digest, and the lines around `line` unless that is 0.
    std::string source_event(const std::string& file, int line) const;
    /// Brings the copies up to date with the kernels that have been launched.
    void write_copies();
    /// Empty if the file cannot be read.
    const Source& source(const std::string& file);

    std::filesystem::path folder_;
    SourceCopies copies_;
    Descriptor log_;
    std::string unread_;
    DebugInfo debug_info_;
    std::map<std::string, Source> sources_;
    std::set<std::string> kernels_found_;
    std::string source_events_;
    bool copies_are_current_ = true;
};

}  // namespace texscope::trace
