// The device code of some passes, as text that nvcc compiles.
#pragma once

#include "export/setup.h"

namespace texscope {

/// One file's kernels, built with one set of macros.
struct ModuleRequest {
    std::vector<const ExportedPass*> passes;
    CudaApi api = CudaApi::runtime;
    /// The inline namespace that keeps its names apart from other modules'; empty for none.
    std::string scope;
};

class KernelSource {
  public:
    /// Takes the user's source if it compiles on its own, else only the device code that the
    /// kernels need. Throws UsageError if nvcc is installed and rejects both forms.
    explicit KernelSource(const ModuleRequest& request);

    const std::string& text() const { return text_; }
    bool is_own_text() const { return is_own_text_; }
    bool needs_helper() const { return needs_helper_; }  // texscope.cuh
    /// What nvcc compiles: headers and macros, then `file`, which holds text().
    std::string module_around(const std::string& file) const;

    /// Whether the code can assign to this variable of a compiled kernel.
    bool can_change(const Symbol& variable) const;

  private:
    std::string text_, before_, after_;
    bool is_own_text_ = false;
    bool needs_helper_ = false;
    std::set<std::string> mutable_globals_;
    bool has_mutable_statics_ = false;
};

/// As opposed to a variable at namespace scope, which the host can name.
bool is_function_static(const Symbol& variable);

/// The name by which C++ after a module's text reaches one of its kernels or variables.
std::string name_in_source(const std::string& scope, std::string qualified_name);
/// The mangled name that the driver API looks up. The program must be compiled for a GPU.
std::string name_in_module(const Symbol& symbol);

}  // namespace texscope
