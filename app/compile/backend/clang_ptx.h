// Makes up for two things in which clang's PTX differs from nvcc's.
#pragma once

#include "ptx/module.h"

namespace texscope {

/// Gives texture and surface accesses the name and type that nvcc's line information has, and makes
/// conversions of floats to small integers wrap as nvcc's do.
void adapt_clang_ptx(ptx::Module& module);

}  // namespace texscope
