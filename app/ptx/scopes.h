// Inline assembly and calls declare the same few names over and over, each time in a block.
#pragma once

#include "ptx/module.h"

namespace texscope::ptx {

/// Renames the variables and labels of inner blocks, so that no name is declared twice.
void make_names_unique(Function& function);

}  // namespace texscope::ptx
