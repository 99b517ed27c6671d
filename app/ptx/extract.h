// Cutting a module down to what some of its functions need.
#pragma once

#include "ptx/module.h"

namespace texscope::ptx {

/// The named functions and variables, and all that they name in turn, in the module's order.
/// Locations stay valid.
Module extract(const Module& module, const std::vector<std::string>& names);

}  // namespace texscope::ptx
