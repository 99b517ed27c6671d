// A run of blocks as one function in machine code, with the branches between them.
#pragma once

#include "device/cpu/translate/emitter.h"

namespace texscope::cpu {

/// LLVM's time for a function grows faster than its length, and it gives a function one core. So a
/// long one is cut into chunks.
struct Chunk {
    const FunctionFacts* function;
    u32 first_block, end_block;
};

/// Appends the function's chunks, and numbers its blocks by them.
void cut_into_chunks(FunctionFacts& function, std::vector<Chunk>& chunks);

/// Adds a RunFrame of that name to the module. Throws PtxError.
void emit_chunk(Ir& ir, const ModuleFacts& module, const Chunk& chunk, const std::string& name);

}  // namespace texscope::cpu
