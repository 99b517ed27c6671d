// The text of a traced program's source files. Any thread may call these.
#pragma once

#include "trace/capture/capture.h"

namespace texscope::trace {

/// What the capture holds under a Place::copy, with LF line ends. Throws FileError.
std::string read_source_copy(const std::filesystem::path& folder, const std::string& copy);
/// The full text of a partially copied file, if the original still exists unchanged. Its digest
/// must match, so a capture cannot expose a local file whose text the capture's author does not
/// know.
std::optional<std::string> read_original(const SourceFiles& sources, const std::string& copy);

struct SourceText {
    std::string text;
    bool is_whole = true;
};
/// The original, or else the copy with the lines around calls put in. Throws FileError.
SourceText read_source(const Capture& capture, const std::string& copy);

}  // namespace texscope::trace
