// Clang as the compiler of PTX, for the CPU device where there is no CUDA Toolkit.
#pragma once

#include "compile/backend/toolchain.h"
#include "ptx/module.h"

namespace texscope {

/// Compiles a whole unit, through the cache. Throws SystemError if there is no clang.
CompilerOutput compile_with_clang(const std::string& unit, GpuOutput kind,
                                  const std::stop_token& stop = {});

/// Gives texture and surface accesses the name and type that nvcc's line information has.
void name_clang_accesses(ptx::Module& module);

}  // namespace texscope
