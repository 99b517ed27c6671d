// The rules about how views and launches are set up, whether the user chose that or a traced
// program did.
#pragma once

#include "core/finding.h"
#include "model/launch.h"

namespace texscope {

/// sampler-invalid and address-mode-ignored. `target` is null if it is not known.
std::vector<Finding> check_texture(const Resource& texture, const Resource* target);

/// launch-invalid, for a shape that CUDA refuses on every GPU.
std::optional<Finding> check_launch_shape(const LaunchShape& shape);

}  // namespace texscope
