#include "device/cuda/module.h"

#include <fmt/format.h>

#include <cstring>

#include "instrument/cuda/driver_backend.h"

namespace texscope::cuda {
namespace {

class CudaModule final : public Module {
  public:
    CudaModule(const Program& program, LaunchQueue& queue, Log& log)
        : queue_(queue),
          signature_(program.signature),
          checked_(program.checked),
          cubin_(program.binary, log) {
        // The unit was cut down to one kernel.
        const auto kernel = std::find_if(program.symbols.begin(), program.symbols.end(),
                                         [](const Symbol& symbol) { return symbol.is_kernel; });
        if (kernel == program.symbols.end())
            throw SystemError("the compiled module holds no kernel");
        function_ = cubin_.function(kernel->name.c_str());
        check(TEXSCOPE_DRIVER(cuFuncGetAttribute, &most_threads_,
                              CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function_),
              "cuFuncGetAttribute");
    }

    CudaModule(const CudaModule&) = delete;
    CudaModule& operator=(const CudaModule&) = delete;
    ~CudaModule() override { queue_.forget_graphs(); }

    void write_variable(const Symbol& variable, std::span<const u8> bytes) override {
        TEXSCOPE_CUDA(cudaMemcpyAsync, cubin_.variable(variable), bytes.data(), bytes.size(),
                      cudaMemcpyHostToDevice);
    }

    std::vector<u8> read_variable(const Symbol& variable) override {
        std::vector<u8> bytes(variable.size);
        queue_.drain();
        TEXSCOPE_CUDA(cudaMemcpy, bytes.data(), cubin_.variable(variable), bytes.size(),
                      cudaMemcpyDeviceToHost);
        return bytes;
    }

    std::optional<instrument::LoadedKernel> checked_kernel() override {
        if (!checked_) return std::nullopt;
        instrument::LoadedKernel loaded =
            instrument::describe_loaded(checked_, cubin_.handle(), function_, cubin_.handle());
        // How many blocks fit depends on their shared memory being allowed.
        loaded.resident_blocks = [this, count = loaded.resident_blocks](const LaunchShape& shape) {
            accept(shape);
            return count(shape);
        };
        return loaded;
    }

    void launch(const LaunchShape& shape, std::span<const std::string> arguments,
                double limit_seconds) override {
        accept(shape);
        KernelCall call{function_, shape, {arguments.begin(), arguments.end()}};
        // A checked kernel stops itself at the limit, and says where it was.
        const double deadline = checked_ ? 1.25 * limit_seconds + 0.5 : limit_seconds;
        if (checked_ && launched_shape_ == shape)
            return queue_.launch_later(std::move(call), deadline, describe_);
        try {
            queue_.launch(call, deadline, describe_);
        } catch (const CallError& error) {
            queue_.drain();
            throw KernelFault(KernelFault::Kind::refused, error.what());
        }
        launched_shape_ = shape;
    }

  private:
    /// Throws KernelFault if the kernel cannot be launched like this.
    void accept(const LaunchShape& shape) {
        if (shape.block.volume() > static_cast<std::size_t>(most_threads_)) {
            throw KernelFault(KernelFault::Kind::refused,
                              fmt::format("a block of {} is too large: this kernel's registers or "
                                          "launch bounds allow {} threads",
                                          to_string(shape.block), most_threads_));
        }
        try {
            if (shape.shared_bytes > shared_allowed_) {
                check(TEXSCOPE_DRIVER(cuFuncSetAttribute, function_,
                                      CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      static_cast<int>(shape.shared_bytes)),
                      "cuFuncSetAttribute, for this much shared memory,");
                shared_allowed_ = shape.shared_bytes;
            }
        } catch (const CallError& error) {
            throw KernelFault(KernelFault::Kind::refused, error.what());
        }
    }

    std::string launch_text(const KernelCall& call) const {
        const auto& [function, shape, arguments] = call;
        std::vector<std::string> handles;
        for (const Parameter& parameter : signature_.parameters) {
            const bool is_handle = parameter.kind == Parameter::Kind::texture ||
                                   parameter.kind == Parameter::Kind::surface;
            if (!is_handle || parameter.slot >= arguments.size()) continue;
            u64 handle = 0;
            std::memcpy(&handle, &arguments[parameter.slot][parameter.offset], sizeof handle);
            handles.push_back(fmt::format("{}={}", parameter.name, handle));
        }
        if (handles.size() < arguments.size()) handles.emplace_back("…");
        return fmt::format("{}<<<{}, {}>>>({})", signature_.entry, to_string(shape.grid),
                           to_string(shape.block), fmt::join(handles, ", "));
    }

    LaunchQueue& queue_;
    Signature signature_;
    std::shared_ptr<const instrument::CheckedKernel> checked_;
    Cubin cubin_;
    CUfunction function_ = nullptr;
    int most_threads_ = 0;
    u32 shared_allowed_ = 0;
    std::optional<LaunchShape> launched_shape_;
    LaunchQueue::Description describe_ = [this](const KernelCall& call) {
        return launch_text(call);
    };
};

}  // namespace

Cubin::Cubin(const std::string& binary, Log& log) : log_(log) {
    check(TEXSCOPE_DRIVER(cuModuleLoadData, &module_, binary.data()), "cuModuleLoadData");
}

Cubin::~Cubin() {
    check_quietly(static_cast<cudaError_t>(TEXSCOPE_DRIVER(cuModuleUnload, module_)),
                  "cuModuleUnload", log_);
}

CUfunction Cubin::function(const char* name) const {
    CUfunction found = nullptr;
    check(TEXSCOPE_DRIVER(cuModuleGetFunction, &found, module_, name), "cuModuleGetFunction");
    return found;
}

void* Cubin::variable(const Symbol& symbol) const {
    CUdeviceptr address = 0;
    check(TEXSCOPE_DRIVER(cuModuleGetGlobal, &address, nullptr, module_, symbol.name.c_str()),
          "cuModuleGetGlobal");
    return reinterpret_cast<void*>(address);
}

std::unique_ptr<Module> load_module(const Program& program, LaunchQueue& queue, Log& log) {
    return std::make_unique<CudaModule>(program, queue, log);
}

}  // namespace texscope::cuda
