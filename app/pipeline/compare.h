// One step on the pipeline's device and on the CPU, from the same texels.
#pragma once

#include "pipeline/inspect/comparison.h"
#include "pipeline/pipeline.h"

namespace texscope {

/// Steps `pipeline` once, keeps the CPU's output in it under cpu_result_key, and adds a finding if
/// the two differ. Nothing if the pipeline's own step faults. Throws Error if the CPU cannot run
/// it.
std::optional<Comparison> step_and_compare_with_cpu(Pipeline& pipeline, const Mouse& mouse);

/// Says in the log how the result differs from the reference, if one of its size is open. It needs
/// an Access.
void log_difference_from_reference(const Pipeline& pipeline);

}  // namespace texscope
