// The files that nvcc compiles, and how main.cpp reaches their kernels and variables.
#pragma once

#include "export/kernel_source.h"

namespace texscope {

struct ExportedVariable {
    const Symbol* symbol;
    /// Of main.cpp's pointer to it, for the runtime API.
    std::string identifier;
};

struct ExportedModule {
    std::string name;  // its file's, without .cu
    ModuleRequest request;
    KernelSource source;
    std::string kernel_file;
    /// Those that the host sets or copies, by their qualified names.
    std::map<std::string, ExportedVariable> variables;

    bool has(const ExportedPass& pass) const;
};

/// Passes share a module if they have one file and the same macros. The result points into `setup`.
/// Throws UsageError.
std::vector<ExportedModule> make_modules(const ExportSetup& setup, CudaApi api);

/// The text of the module's own file. For the runtime API it defines `exported_NAME` for each pass,
/// and the identifiers of its variables.
std::string module_text(const ExportedModule& module);

/// The slots of the variables that get a value, a handle or a pointer.
std::vector<std::size_t> bound_variables(const ExportedPass& pass);

/// The passes of one file share its `__device__` variables, and each module has its own copy.
struct VariableCopy {
    std::string name;
    const ExportedModule* to;
};
/// What must be copied from the pass's module after its launch.
std::vector<VariableCopy> copies_after(const ExportedPass& pass,
                                       std::span<const ExportedModule> modules);

const ExportedModule& module_of(const ExportedPass& pass, std::span<const ExportedModule> modules);

}  // namespace texscope
