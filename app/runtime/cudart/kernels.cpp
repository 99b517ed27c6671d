// The kernels and variables that nvcc's code registers, as crt/host_runtime.h declares it, and
// launches.
#include <map>
#include <set>
#include <vector>

#include "runtime/cudart/forward.h"
#include "runtime/driver/machine.h"

namespace texscope::runtime {
namespace {

struct FatBinary {
    const void* image;
    /// Each is loaded at its first use in a context.
    std::map<CUcontext, CUmodule> modules;
    std::map<void**, const char*> managed_variables;
};

struct Registered {
    FatBinary* binary;
    const char* name;
    bool is_kernel;
};

struct Configuration {
    dim3 grid, block;
    std::size_t shared_bytes;
    cudaStream_t stream;
};

/// Registration comes before this library's own statics may be ready.
struct Registry {
    std::recursive_mutex mutex;
    std::map<const void*, Registered> by_host_address;
    std::set<FatBinary*> binaries;

    static Registry& get() {
        static Registry& registry = *new Registry;
        return registry;
    }
    void add(void** binary, const void* host, const char* name, bool is_kernel) {
        const std::lock_guard lock(mutex);
        by_host_address[host] = {as<FatBinary*>(binary), name, is_kernel};
    }
};

/// An argument of a launch can itself make one.
thread_local std::array<Configuration, 16> configurations;
thread_local std::size_t configured = 0;

CUmodule module_of(FatBinary& binary) {
    start();
    CUmodule& module = binary.modules[current_context_handle()];
    if (module != nullptr) return module;
    check(cuModuleLoadData(&module, binary.image));
    for (const auto& [pointer, name] : binary.managed_variables)
        check(cuModuleGetGlobal(as<CUdeviceptr*>(pointer), nullptr, module, name));
    return module;
}

std::pair<CUmodule, const char*> find_registered(const void* host, bool is_kernel,
                                                 cudaError_t if_unknown) {
    Registry& registry = Registry::get();
    const std::lock_guard lock(registry.mutex);
    const auto found = registry.by_host_address.find(host);
    require(found != registry.by_host_address.end() && found->second.is_kernel == is_kernel,
            if_unknown);
    return {module_of(*found->second.binary), found->second.name};
}

}  // namespace

CUfunction kernel_of(const void* host_function) {
    const auto [module, name] =
        find_registered(host_function, true, cudaErrorInvalidResourceHandle);
    CUfunction function = nullptr;
    check(cuModuleGetFunction(&function, module, name));
    apply_references();
    return function;
}

std::pair<CUdeviceptr, std::size_t> variable_of(const void* host_variable) {
    const auto [module, name] = find_registered(host_variable, false, cudaErrorInvalidSymbol);
    std::pair<CUdeviceptr, std::size_t> variable;
    check(cuModuleGetGlobal(&variable.first, &variable.second, module, name));
    return variable;
}

std::pair<CUmodule, const char*> reference_of(const void* host_reference, cudaError_t if_unknown) {
    return find_registered(host_reference, false, if_unknown);
}

void forget_modules() {
    forget_references();
    const std::lock_guard lock(Registry::get().mutex);
    for (FatBinary* binary : Registry::get().binaries) binary->modules.clear();
}

TEXSCOPE_CALL(cudaLaunchKernel, const void* kernel, dim3 grid, dim3 block, void** arguments,
              std::size_t shared_bytes, cudaStream_t stream) {
    call_driver(cuLaunchKernel, kernel_of(kernel), grid.x, grid.y, grid.z, block.x, block.y,
                block.z, std::min<std::size_t>(shared_bytes, INT32_MAX), stream, arguments,
                nullptr);
}

TEXSCOPE_SYMBOL_CALL(launch_handle, "__cudaLaunchKernel", const void* kernel, dim3 grid, dim3 block,
                     void** arguments, std::size_t shared_bytes, cudaStream_t stream) {
    body_cudaLaunchKernel_call(kernel, grid, block, arguments, shared_bytes, stream);
}

TEXSCOPE_CALL(cudaLaunchCooperativeKernel, const void* kernel, dim3 grid, dim3 block,
              void** arguments, std::size_t shared_bytes, cudaStream_t stream) {
    call_driver(cuLaunchCooperativeKernel, kernel_of(kernel), grid.x, grid.y, grid.z, block.x,
                block.y, block.z, shared_bytes, stream, arguments);
}

TEXSCOPE_CALL(cudaLaunchKernelExC, const cudaLaunchConfig_t* given, const void* kernel,
              void** arguments) {
    const auto& [grid, block, shared_bytes, stream, attributes, count] = out(given);
    const CUlaunchConfig shape{grid.x,
                               grid.y,
                               grid.z,
                               block.x,
                               block.y,
                               block.z,
                               static_cast<unsigned>(shared_bytes),
                               stream,
                               as<CUlaunchAttribute*>(attributes),
                               count};
    call_driver(cuLaunchKernelEx, &shape, kernel_of(kernel), arguments, nullptr);
}

TEXSCOPE_CALL(cudaFuncGetAttributes, cudaFuncAttributes* attributes, const void* kernel) {
    const auto ask = [function = kernel_of(kernel)](CUfunction_attribute attribute) {
        int value = 0;
        check(cuFuncGetAttribute(&value, attribute, function));
        return value;
    };
    cudaFuncAttributes all{};
    all.sharedSizeBytes = ask(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    all.constSizeBytes = ask(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
    all.maxThreadsPerBlock = ask(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    all.numRegs = ask(CU_FUNC_ATTRIBUTE_NUM_REGS);
    all.ptxVersion = ask(CU_FUNC_ATTRIBUTE_PTX_VERSION);
    all.binaryVersion = ask(CU_FUNC_ATTRIBUTE_BINARY_VERSION);
    all.maxDynamicSharedSizeBytes = ask(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    if (runtime_major() == CUDART_VERSION / 1000) out(attributes) = {};
    write_through(attributes, all, all.preferredShmemCarveout);
}

TEXSCOPE_CALL(cudaFuncSetAttribute, const void* kernel, cudaFuncAttribute attribute, int value) {
    call_driver(cuFuncSetAttribute, kernel_of(kernel), attribute, value);
}
TEXSCOPE_CALL(cudaFuncSetCacheConfig, const void* kernel, cudaFuncCache wish) {
    call_driver(cuFuncSetCacheConfig, kernel_of(kernel), wish);
}
TEXSCOPE_CALL(cudaGetFuncBySymbol, cudaFunction_t* function, const void* kernel) {
    out(function) = kernel_of(kernel);
}

TEXSCOPE_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* kernel,
              int threads, std::size_t shared_bytes) {
    call_driver(cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, kernel_of(kernel), threads,
                shared_bytes);
}

TEXSCOPE_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks,
              const void* kernel, int threads, std::size_t shared_bytes, unsigned /*flags*/) {
    body_cudaOccupancyMaxActiveBlocksPerMultiprocessor_call(blocks, kernel, threads, shared_bytes);
}

TEXSCOPE_CALL(cudaGetSymbolAddress, void** address, const void* symbol) {
    out(address) = as<void*>(variable_of(symbol).first);
}
TEXSCOPE_CALL(cudaGetSymbolSize, std::size_t* bytes, const void* symbol) {
    out(bytes) = variable_of(symbol).second;
}

// These are not reported to the recorder: the program's author has not written them.
#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

void** __cudaRegisterFatBinary(const void* image) {
    const std::lock_guard lock(Registry::get().mutex);
    return as<void**>(*Registry::get().binaries.insert(new FatBinary{image}).first);
}

void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}

void __cudaUnregisterFatBinary(void** binary) {
    const std::lock_guard lock(Registry::get().mutex);
    std::erase_if(Registry::get().by_host_address,
                  [&](const auto& entry) { return entry.second.binary == as<FatBinary*>(binary); });
}

void __cudaRegisterFunction(void** binary, const char* host, char* /*device*/, const char* name) {
    Registry::get().add(binary, host, name, true);
}
void __cudaRegisterVar(void** binary, const char* host, char* /*device*/, const char* name) {
    Registry::get().add(binary, host, name, false);
}

void __cudaRegisterTexture(void** binary, const void* host, const char* symbol,
                           const char* /*name*/, int /*dimensions*/, int normalizes) {
    Registry::get().add(binary, host, symbol, false);
    note_reference(host, normalizes != 0);
}
void __cudaRegisterSurface(void** binary, const void* host, const char* symbol) {
    Registry::get().add(binary, host, symbol, false);
}

void __cudaRegisterManagedVar(void** binary, void** pointer, char* /*device*/, const char* name) {
    as<FatBinary*>(binary)->managed_variables[pointer] = name;
    Registry::get().add(binary, pointer, name, false);
}

char __cudaInitModule(void** binary) {
    const std::lock_guard lock(Registry::get().mutex);
    try {
        return static_cast<char>(module_of(*as<FatBinary*>(binary)) != nullptr);
    } catch (const Failure&) {
        return 0;
    }
}

cudaError_t __cudaGetKernel(const void** kernel, const void* host) {
    *kernel = host;
    return cudaSuccess;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
    if (configured == std::size(configurations)) return 1;
    configurations[configured++] = {grid, block, shared_bytes, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
    if (configured == 0) return cudaErrorMissingConfiguration;
    const Configuration& last = configurations[--configured];
    std::tie(*grid, *block, *shared_bytes, *stream) =
        std::tie(last.grid, last.block, last.shared_bytes, last.stream);
    return cudaSuccess;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#pragma GCC visibility pop

}  // namespace texscope::runtime
