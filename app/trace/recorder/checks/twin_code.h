// A kernel's twin is the same kernel with checks in it, in a module of its own. It is launched in
// the kernel's place and works on the original module's variables.
#pragma once

#include <cuda.h>

#include "instrument/checked_kernel.h"
#include "trace/recorder/checks/modules.h"
#include "trace/recorder/kernels.h"

namespace texscope::recorder {

/// Why a kernel goes unchecked, and what the user can do about it.
struct Obstacle {
    std::string why;
    std::string remedy;
};

struct ModuleVariable {
    std::string name;
    u64 address = 0;
    u64 bytes = 0;
};

struct ModuleReference {
    std::string name;
    bool is_surface = false;
    void* handle = nullptr;
};

struct TwinCode {
    std::shared_ptr<ModuleCode> source;
    CUfunction original = nullptr;
    CUmodule original_module = nullptr;
    /// Null if there is an obstacle.
    std::shared_ptr<const instrument::CheckedKernel> kernel;
    std::string image;
    std::string ptx_hash;
    /// Those of the original module that the kernel uses.
    std::vector<ModuleVariable> variables;
    std::vector<ModuleReference> references;
    Obstacle obstacle;
};

/// Compiles the twin, or takes it from the cache. That can take seconds, but it does not wait for
/// the GPU, and needs no lock. `function` may be a CUkernel.
std::shared_ptr<const TwinCode> twin_code_of(CUcontext context, const KernelLaunch& launch,
                                             bool has_padded_memory);
void forget_twin_code(CUcontext context);

}  // namespace texscope::recorder
