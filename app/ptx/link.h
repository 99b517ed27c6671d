// Several modules of relocatable device code as one.
#pragma once

#include "ptx/module.h"

namespace texscope::ptx {

/// A definition replaces declarations and weak definitions. Private names that clash get a suffix.
Module link(std::vector<Module> modules);

}  // namespace texscope::ptx
