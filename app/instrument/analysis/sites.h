// Finds the instructions that get a check, and what else the kernel does that bears on them.
#pragma once

#include "instrument/checked_kernel.h"

namespace texscope::instrument {

/// Fills in the kernel's sites and expressions. `private_variables` are global ones that no launch
/// can locate; accesses to them are left alone.
void find_sites(const ptx::Module& module, const std::vector<Dataflow>& functions, Origins& origins,
                const std::set<std::string>& private_variables, CheckedKernel& kernel);

KernelTraits find_kernel_traits(const ptx::Module& module, const std::vector<Dataflow>& functions);

/// Whether it is __syncthreads or one of its voting forms.
bool is_block_barrier(const ptx::Instruction& instruction);
bool is_warp_operation(const ptx::Instruction& instruction);

}  // namespace texscope::instrument
