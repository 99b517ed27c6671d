// The mistakes that a capture shows. They depend on its events alone, and need no GPU.
#pragma once

#include <set>

#include "trace/capture/capture.h"

namespace texscope::trace {

/// Sorted and folded. Each has Finding::call, and Finding::resource if it is about one.
std::vector<Finding> check_capture(const Capture& capture, const std::set<Rule>& allowed = {});

/// Only what the hits inside its kernels show, neither sorted nor folded.
std::vector<Finding> check_captured_kernels(const Capture& capture);

}  // namespace texscope::trace
