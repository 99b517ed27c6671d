// The kernel of an exported project, as files that nvcc compiles.
#pragma once

#include "export/setup.h"

namespace texscope {

struct KernelSource {
    std::string kernel;  // kernel.cu
    std::string module;  // module.cu, which includes it
    bool is_own_text = false;
    bool needs_helper = false;  // texscope.cuh
};

/// Uses the user's source if it compiles on its own, else only the device code that the kernel
/// needs. For the runtime API, module.cu defines `exported_kernel`, and `exported_variables` in the
/// order of bound_variables. Throws UsageError if nvcc is installed and rejects both forms.
KernelSource make_kernel_source(const ExportSetup& setup, CudaApi api);

/// The slots of the variables that get a value, a handle or a pointer.
std::vector<std::size_t> bound_variables(const ExportSetup& setup);

// The mangled names that the driver API looks up. The program must be compiled for a GPU.
std::string kernel_symbol(const Program& program);
std::string variable_symbol(const Program& program, const std::string& qualified_name);

}  // namespace texscope
