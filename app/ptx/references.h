// Texture and surface references, which CUDA 12 removed from the language and PTX still has.
#pragma once

#include "ptx/module.h"

namespace texscope::ptx {

/// Makes each reference a constant of the same name, which is to hold an object's handle. All that
/// follows then has only objects to deal with.
Module with_references_as_handles(Module module);

}  // namespace texscope::ptx
