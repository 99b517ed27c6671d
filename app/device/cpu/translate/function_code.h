// The machine functions that a PTX function's blocks become, and the branches between them.
#pragma once

#include "device/cpu/translate/emitter.h"

namespace texscope::cpu {

/// Has the type of RunFrame.
LLVMValueRef add_frame_function(Ir& ir, const char* name);

/// Appends to `chunks`, each of which runs the blocks whose upper bits are its place there. Returns
/// the number of the first block. Throws PtxError.
u32 emit_function(Ir& ir, const ModuleFacts& module, const FunctionFacts& function,
                  std::vector<LLVMValueRef>& chunks);

}  // namespace texscope::cpu
