// PTX to machine code for this processor. abi.h says how the code is run.
#pragma once

#include "device/cpu/translate/flow_graph.h"

namespace texscope::cpu {

/// Looks at the machine, so it comes before the sandbox. Throws SystemError.
void start_llvm();

/// An object file. The module has one kernel. Throws PtxError, or Unsupported.
std::string translate_module(const ptx::Module& module);

}  // namespace texscope::cpu
