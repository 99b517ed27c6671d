// What a capture shows, as text or as one JSON object.
#pragma once

#include <cstdio>

#include "cli/options.h"
#include "trace/capture/capture.h"

namespace texscope {

/// `name` is the capture as the user knows it. Findings go to standard error, JSON to standard
/// output, and the rest to `out`. Returns the exit status that the findings call for.
int print_capture_report(const trace::Capture& capture, const std::string& name,
                         const Options& options, std::FILE* out);

}  // namespace texscope
