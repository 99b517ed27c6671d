// Loaded PTX, its kernels, and their launches.
#pragma once

#include "compile/compile.h"
#include "runtime/driver/memory.h"

namespace texscope::runtime {

struct Function;

struct Module {
    ptx::Module code;
    /// As its fat binary names it; else 0.
    int architecture = 0;
    /// The functions whose addresses are taken. They come first, so that each has one address.
    std::vector<std::string> pointed_to;
    ptx::DataLayout layout;
    std::unique_ptr<Block> variables;
    std::map<std::string, CUfunction> functions;

    u64 address_of(const ptx::PlacedVariable& variable) const {
        return variables->address() + variable.offset;
    }
};

struct Function {
    std::shared_ptr<Module> module;
    std::string name;
    /// With all of the module's variables, so that they lie where they do for its other kernels.
    std::string ptx;
    CpuKernel kernel;
    std::vector<u64> argument_sizes;
    u64 most_dynamic_shared_bytes = 0;
    u64 number = 0;
    /// Made for its first launch.
    std::string machine_code;
};

struct KernelStep {
    std::shared_ptr<Function> function;
    LaunchShape shape;
    std::string arguments;
    bool is_cooperative = false;
};

/// A CUkernel is the same handle.
Handles<Function, CUfunction>& functions();

// In launches.cpp.
/// Throws Failure if a GPU would refuse the launch.
KernelStep make_kernel_step(CUfunction handle, const LaunchShape& shape, void** arguments,
                            void** extra, bool is_cooperative);
/// Returns the work.
std::function<void()> plan_launch(const KernelStep& step);
/// The symbol of the kernel, if this call launches one. Takes the driver's lock.
std::string launched_kernel(std::string_view call, const void* arguments);

}  // namespace texscope::runtime
