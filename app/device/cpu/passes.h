// The CPU device's own passes over much memory, on all cores.
#pragma once

#include "core/launch_state.h"

namespace texscope::cpu {

/// As Device has them.
void scan_coverage(const CoverageScan& scan);
double copy_rate();

}  // namespace texscope::cpu
