// From a kernel's PTX to what its device loads, with the checks on the way.
#pragma once

#include "compile/compile.h"

namespace texscope {

/// Fills in all of the Program that comes after its PTX, for its request. The module has one
/// kernel, and the real names of its files. Returns the errors, if it cannot. Throws Error.
std::vector<Finding> build_from_ptx(const ptx::Module& given, Program& program,
                                    const CompileControl& control = {});

/// These are of a module with one kernel, and throw PtxError.
const ptx::Function& kernel_of(const ptx::Module& module);
CpuKernel describe_cpu_kernel(const ptx::Module& module);

}  // namespace texscope
