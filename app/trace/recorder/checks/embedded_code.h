// The runtimes before CUDA 12 load a program's modules through no public call. Their PTX is taken
// from the program or library that holds the kernel's host function.
#pragma once

#include "trace/recorder/checks/modules.h"

namespace texscope::recorder {

/// Null unless exactly one of that file's modules mentions the kernel, so that there is no doubt
/// which code runs. For one thread at a time.
std::shared_ptr<ModuleCode> embedded_code_of(const void* host_function, const std::string& kernel);

}  // namespace texscope::recorder
