// The CPU device's bulk memory operations, which run on all cores.
#pragma once

#include "core/launch_state.h"

namespace texscope::cpu {

/// These implement the Device methods of the same names.
void scan_coverage(const CoverageScan& scan);
double copy_rate();

}  // namespace texscope::cpu
