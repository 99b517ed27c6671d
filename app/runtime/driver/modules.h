// Loaded PTX, its kernels, and their launches.
#pragma once

#include "compile/compile.h"
#include "runtime/driver/memory.h"

namespace texscope::runtime {

struct Function;

/// A texture or surface reference.
struct Reference {
    struct Binding {
        CUDA_RESOURCE_DESC resource;
        CUDA_TEXTURE_DESC sampler;
        CUarray_format format;
        unsigned channels;
        /// A new array may have the handle of one that was freed.
        u64 number;
    };

    bool is_surface = false;
    Binding binding{};
    /// What `object` was made from.
    Binding applied{};
    u64 object = 0;
};

struct Module {
    ptx::Module code;
    /// As its fat binary names it; else 0.
    int architecture = 0;
    /// The functions whose addresses are taken. They come first, so that each has one address.
    std::vector<std::string> pointed_to;
    ptx::DataLayout layout;
    std::unique_ptr<Block> variables;
    std::map<std::string, CUfunction> functions;
    std::map<std::string, std::shared_ptr<Reference>> references;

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

Module& module_of_handle(CUmodule handle);
/// Before a launch. It waits for all work if a binding has changed.
void update_references(const Module& module);

// In launches.cpp.
/// Throws Failure if a GPU would refuse the launch.
KernelStep make_kernel_step(CUfunction handle, const LaunchShape& shape, void** arguments,
                            void** extra, bool is_cooperative);
/// Returns the work.
std::function<void()> plan_launch(const KernelStep& step);
/// The symbol of the kernel, if this call launches one. Takes the driver's lock.
std::string launched_kernel(std::string_view call, const void* arguments);

}  // namespace texscope::runtime
