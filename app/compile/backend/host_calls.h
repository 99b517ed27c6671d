// Calls that nvcc drops without a word. Under --expt-relaxed-constexpr a kernel may call a
// constexpr host function. If that calls one which is not constexpr, nvcc calls a null pointer in
// its place, and its optimiser then removes all code that leads there.
#pragma once

#include "core/finding.h"
#include "ptx/module.h"

namespace texscope {

/// An error at the user's line that leads to such a call. The module was built with -G, so that the
/// call is still there, and has the real names of its files.
std::optional<Finding> find_dropped_host_call(const ptx::Module& module);

}  // namespace texscope
