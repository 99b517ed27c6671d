// One step on the pipeline's device and on the CPU, from the same texels.
#pragma once

#include "pipeline/pipeline.h"

namespace texscope {

/// Steps `pipeline` once, keeps the CPU's output in it under cpu_result_key, and adds a finding if
/// the two differ. Nothing if the pipeline's own step faults. Throws Error if the CPU cannot run
/// it.
std::optional<Difference> step_and_compare_with_cpu(Pipeline& pipeline, const Mouse& mouse);

/// "12 of 4,096 texels differ, by at most 0.004 (RMS 0.0001)".
std::string describe(const Difference& difference, Size size);

}  // namespace texscope
