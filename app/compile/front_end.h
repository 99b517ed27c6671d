// All that happens between the preprocessor and a compiler.
#pragma once

#include <functional>

#include "compile/compile.h"
#include "compile/preprocess/preprocess.h"

namespace texscope {

/// The Program has its request and signature, and no code yet. EmitInput lasts for this call only.
using KernelUser = std::function<void(const EmitInput&, const std::shared_ptr<Program>&)>;

/// Finds the kernel that `result.request` names, and gives it to `use`; if it cannot, a finding in
/// `result` says why. Also fills in `result.kernels`, and needs `result.source_text`.
void read_kernel(const Preprocessed& preprocessed, Compilation& result, const KernelUser& use);

}  // namespace texscope
