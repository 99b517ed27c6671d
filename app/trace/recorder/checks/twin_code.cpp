#include "trace/recorder/checks/twin_code.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <utility>
#include "instrument/cuda/driver_backend.h"
#include "instrument/driver_link.h"
#include "platform/cuda_driver.h"
#include "trace/recorder/checks/embedded_code.h"
#include "trace/recorder/checks/references.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/files.h"

namespace texscope::recorder {
namespace {

using TwinKey = std::tuple<CUcontext, CUfunction, bool>;

std::mutex compiling;
auto& compiled = *new std::map<TwinKey, std::shared_ptr<const TwinCode>>;

int gpu_architecture() {
    return 10 * instrument::device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           instrument::device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/// A cached file is the cubin's hash, and then the cubin.
std::string cached_cubin(const std::string& kernel) {
    static const std::string& bodies = *new std::string(instrument::runtime_ptx());
    static const std::string& bodies_hash = *new std::string(hash_of(bodies));
    int driver = 0;
    TEXSCOPE_DRIVER(cuDriverGetVersion, &driver);
    const std::string name = hash_of(fmt::format("{} {} {} {}", hash_of(kernel), bodies_hash,
                                                 driver, gpu_architecture())) +
                             ".kernel";
    const std::string path = fmt::format("{}/{}", control().cache_folder.data(), name);
    const std::string stored = read_whole_file(path);
    std::string cubin = stored.substr(std::min(stored.size(), bodies_hash.size()));
    if (stored.starts_with(hash_of(cubin))) {
        utimensat(AT_FDCWD, path.c_str(), nullptr,
                  0);  // the cache drops what was used least lately
        return cubin;
    }
    const instrument::DriverOutput linked = instrument::link_in_driver(kernel, bodies);
    if (linked.cubin.empty())
        throw SystemError(fmt::format("compiling it with checks failed: {}",
                                      linked.messages.substr(0, linked.messages.find('\n'))));
    cubin = linked.cubin;
    if (store_file(control().cache_folder.data(), name, hash_of(cubin) + cubin))
        control().has_cached_kernels = true;
    return cubin;
}

void find_original(CUfunction function, TwinCode& twin) {
    static const DriverFunction<CUresult(CUfunction*, void*)> function_of("cuKernelGetFunction");
    static const DriverFunction<CUresult(void**, void*)> library_of("cuKernelGetLibrary");
    Modules& modules = Modules::get();
    twin.original = function;
    twin.source = modules.code_of(function);
    if (modules.is_kernel(function) ||
        TEXSCOPE_DRIVER(cuFuncGetModule, &twin.original_module, function) != CUDA_SUCCESS) {
        instrument::require_success(function_of(&twin.original, function), "cuKernelGetFunction");
        TEXSCOPE_REQUIRE(cuFuncGetModule, &twin.original_module, twin.original);
        void* library = nullptr;
        if (!twin.source && library_of(&library, function) == CUDA_SUCCESS)
            twin.source = modules.code_of(library);
    }
    if (!twin.source) twin.source = modules.code_of(twin.original_module);
}

Obstacle missing_ptx(const TwinCode& twin, int architecture) {
    return {twin.source && twin.source->has_ptx()
                ? "there is PTX only for another architecture than the one that runs"
                : "there is no PTX",
            fmt::format("for code of your own, add -gencode arch=compute_{0},code=compute_{0} to "
                        "nvcc's flags, or ask NVRTC for compute_{0}",
                        architecture)};
}

void compile_twin(const KernelLaunch& launch, bool has_padded_memory, TwinCode& twin) {
    const std::string& symbol = launch.symbol;
    find_original(launch.function, twin);
    if (!twin.source) twin.source = embedded_code_of(launch.host_function, symbol);
    int architecture = 0;
    TEXSCOPE_REQUIRE(cuFuncGetAttribute, &architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION,
                     twin.original);

    const ModuleText* const text = twin.source ? twin.source->find(symbol, architecture) : nullptr;
    if (text == nullptr) {
        twin.obstacle = missing_ptx(twin, architecture > 0 ? architecture : gpu_architecture());
        return;
    }
    twin.ptx_hash = text->hash;
    const auto original_has = [&](const std::string& variable) {
        if (const ptx::Variable* const declared = text->module.variable(variable);
            declared != nullptr && !declared->reference.empty())
            return find_reference(twin.original_module,
                                  twin.references.emplace_back(
                                      ModuleReference{variable, declared->reference == "surfref"}));
        CUdeviceptr address = 0;
        std::size_t bytes = 0;
        if (TEXSCOPE_DRIVER(cuModuleGetGlobal, &address, &bytes, twin.original_module,
                            variable.c_str()) != CUDA_SUCCESS)
            return false;
        twin.variables.push_back({variable, address, bytes});
        return true;
    };
    instrument::CheckedKernel kernel = instrument::instrument_kernel(
        text->module, symbol, {original_has, has_padded_memory, false, !control().on_cpu});
    // The CPU has the bodies of the checks built in, and takes PTX as it is.
    twin.image = control().on_cpu ? std::exchange(kernel.ptx, {})
                                  : cached_cubin(std::exchange(kernel.ptx, {}));
    twin.kernel = std::make_shared<instrument::CheckedKernel>(std::move(kernel));
}

}  // namespace

std::shared_ptr<const TwinCode> twin_code_of(CUcontext context, const KernelLaunch& launch,
                                             bool has_padded_memory) {
    const std::lock_guard lock(compiling);
    const TwinKey key{context, launch.function, has_padded_memory};
    // A handle may be used again after its module is unloaded.
    std::erase_if(compiled, [](const auto& entry) {
        return entry.second->source && entry.second->source->is_unloaded;
    });
    if (const auto found = compiled.find(key); found != compiled.end()) return found->second;
    const auto twin = std::make_shared<TwinCode>();
    try {
        compile_twin(launch, has_padded_memory, *twin);
    } catch (const std::exception& error) {
        twin->obstacle = {error.what()};
    }
    if (twin->source) compiled[key] = twin;
    return twin;
}

void forget_twin_code(CUcontext context) {
    const std::lock_guard lock(compiling);
    std::erase_if(compiled,
                  [&](const auto& entry) { return std::get<CUcontext>(entry.first) == context; });
}

}  // namespace texscope::recorder
