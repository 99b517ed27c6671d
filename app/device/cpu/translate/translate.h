// PTX to machine code for this processor. abi.h says how the code is run.
#pragma once

#include "device/cpu/flow/flow_graph.h"

namespace texscope::cpu {

/// Before any other use of LLVM.
void start_llvm();

/// The symbol of a chunk's RunFrame.
std::string chunk_name(std::size_t index);

/// A Message: the ModuleInfo, a FunctionInfo for each function, and an object file for each chunk.
/// The module has one kernel. Throws PtxError, or Unsupported.
std::string translate_module(const ptx::Module& module);

}  // namespace texscope::cpu
