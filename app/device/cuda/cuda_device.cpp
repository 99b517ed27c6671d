#include "device/cuda/cuda_device.h"

#include <fmt/format.h>

#include "compile/backend/toolchain.h"

namespace texscope::cuda {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int tool_threads = 256;  // as in tools.cu

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

class CudaBuffer final : public Buffer {
  public:
    CudaBuffer(std::size_t size, Log& log) : size_(size), log_(log) {
        TEXSCOPE_CUDA(cudaMalloc, &memory_, std::max<std::size_t>(size, 1));
        check_quietly(cudaMemsetAsync(memory_, 0, size), "cudaMemsetAsync", log);
    }
    CudaBuffer(const CudaBuffer&) = delete;
    CudaBuffer& operator=(const CudaBuffer&) = delete;
    ~CudaBuffer() override { check_quietly(cudaFree(memory_), "cudaFree", log_); }

    u64 address() const override { return reinterpret_cast<u64>(memory_); }
    std::size_t size() const override { return size_; }

  private:
    void* memory_ = nullptr;
    std::size_t size_;
    Log& log_;
};

/// Makes the device current, and returns how many blocks fill it.
int start_device(int index) {
    TEXSCOPE_CUDA(cudaSetDevice, index);
    TEXSCOPE_CUDA(cudaFree, nullptr);  // creates the context, which CUDA 11 defers
    int multiprocessors = 0;
    TEXSCOPE_CUDA(cudaDeviceGetAttribute, &multiprocessors, cudaDevAttrMultiProcessorCount, index);
    return 6 * multiprocessors;
}

std::string compile_tools(Target target) {
    CompilerOutput output = compile_with_nvrtc("#include \"texscope/cuda/tools.cu\"\n", "", target);
    if (output.binary.empty()) {
        throw SystemError(fmt::format(
            "NVRTC cannot compile for this GPU (sm_{}); use a CUDA Toolkit that supports it: {}",
            target.architecture, trim(output.messages)));
    }
    return std::move(output.binary);
}

}  // namespace

CudaDevice::CudaDevice(int index, DeviceInfo info, const GlFacts* gl, Log& log)
    : info_(std::move(info)),
      log_(log),
      tool_blocks_(start_device(index)),
      driver_log_(log),
      queue_(journal_, log),
      tools_(compile_tools(info_.target), log) {
    if (gl != nullptr) gl_ = *gl;
}

std::unique_ptr<Texture> CudaDevice::make_texture(const Shape& shape) {
    ++counters_.allocations;
    if (!shape.is_flat()) return make_cuda_array(*this, shape);
    std::string why;
    if (gl_ && shape.format->layout.numeric == Numeric::snorm) {
        why = "CUDA does not register GL's signed normalized formats";
    } else if (gl_ && std::max(shape.size.width, shape.size.height) > gl_->max_texture_side) {
        why = fmt::format("GL holds at most {} texels a side", gl_->max_texture_side);
    } else if (gl_) {
        try {
            return make_cuda_texture(*this, shape, true);
        } catch (const SystemError& error) {
            why = error.what();
        }
    }
    if (gl_)
        log_.warning("CUDA",
                     fmt::format("using the staged transport for {}: {}", to_string(shape), why));
    return make_cuda_texture(*this, shape, false);
}

std::unique_ptr<Buffer> CudaDevice::make_buffer(std::size_t bytes) {
    ++counters_.allocations;
    return std::make_unique<CudaBuffer>(bytes, log_);
}

std::unique_ptr<Module> CudaDevice::load(std::shared_ptr<const Program> program) {
    return load_module(*program, queue_, log_);
}

void CudaDevice::write(u64 address, std::span<const u8> bytes) {
    queue_.drain();
    TEXSCOPE_CUDA(cudaMemcpy, reinterpret_cast<void*>(address), bytes.data(), bytes.size(),
                  cudaMemcpyHostToDevice);
}

void CudaDevice::read(u64 address, std::span<u8> bytes) {
    queue_.drain();
    TEXSCOPE_CUDA(cudaMemcpy, bytes.data(), reinterpret_cast<void*>(address), bytes.size(),
                  cudaMemcpyDeviceToHost);
}

void CudaDevice::fill(u64 address, u8 value, std::size_t bytes) {
    TEXSCOPE_CUDA(cudaMemsetAsync, reinterpret_cast<void*>(address), value, bytes);
}

std::size_t CudaDevice::memory_in_use() {
    std::size_t free = 0;
    std::size_t total = 0;
    TEXSCOPE_CUDA(cudaMemGetInfo, &free, &total);
    return total - free;
}

double CudaDevice::copy_rate() {
    if (copy_rate_) return *copy_rate_;
    // Several times larger than any GPU cache. If it does not fit, the rate stays unknown.
    constexpr std::size_t bytes = 256 << 20;
    constexpr int copies = 8;
    copy_rate_ = 0;
    std::size_t free = 0;
    std::size_t total = 0;
    TEXSCOPE_CUDA(cudaMemGetInfo, &free, &total);
    if (free < 4 * bytes) return 0;
    queue_.drain();
    const CudaBuffer memory(2 * bytes, log_);
    char* const from = reinterpret_cast<char*>(memory.address());
    TEXSCOPE_CUDA(cudaMemcpyAsync, from + bytes, from, bytes, cudaMemcpyDeviceToDevice);
    TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
    const auto start = Clock::now();
    for (int i = 0; i < copies; ++i)
        TEXSCOPE_CUDA(cudaMemcpyAsync, from + bytes, from, bytes, cudaMemcpyDeviceToDevice);
    TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
    return *(copy_rate_ = 2.0 * bytes * copies / seconds_since(start));
}

void CudaDevice::read_marks(u64 marks, Size size, const Region& region, u8* out) {
    const u64 taken = tool_memory(region.taken().area());
    run_tool("take_marks", marks, size.width, RegionView(region), taken);
    read(taken, {out, region.taken().area()});
}

LaunchSummary CudaDevice::wait() {
    queue_.drain();
    counters_.graphs = queue_.graphs_launched();
    return {queue_.take_kernel_seconds()};
}

u64 CudaDevice::tool_memory(std::size_t bytes) {
    if (!tool_memory_ || tool_memory_->size() < bytes) {
        queue_.drain();
        tool_memory_ = make_buffer(std::max<std::size_t>(bytes, 1 << 20));
    }
    return tool_memory_->address();
}

void CudaDevice::launch_tool(const char* name, void** arguments) {
    queue_.flush();
    check(TEXSCOPE_DRIVER(cuLaunchKernel, tools_.function(name), tool_blocks_, 1, 1, tool_threads,
                          1, 1, 0, nullptr, arguments, nullptr),
          "cuLaunchKernel");
}

std::string CudaDevice::registered_text() const {
    const std::vector<const void*> handles(registered_.begin(), registered_.end());
    return fmt::format("count={}, resources={{{}}}, stream=0", handles.size(),
                       fmt::join(handles, ", "));
}

void CudaDevice::acquire_textures() {
    if (registered_.empty()) return;
    const auto start = Clock::now();
    journal_.begin_frame();
    journal_.make(
        Journal::Kind::routine, "cudaGraphicsMapResources", nullptr,
        [&] {
            return cudaGraphicsMapResources(static_cast<int>(registered_.size()),
                                            registered_.data());
        },
        [&] { return registered_text(); });
    map_seconds_ = seconds_since(start);
    ++counters_.maps;
}

void CudaDevice::release_textures() noexcept {
    try {
        queue_.drain();
    } catch (const Error& error) {
        log_.error("CUDA", error.what());
    }
    if (registered_.empty()) return;
    const auto start = Clock::now();
    const char* const name = "cudaGraphicsUnmapResources";
    const auto unmap = [&] {
        return cudaGraphicsUnmapResources(static_cast<int>(registered_.size()), registered_.data());
    };
    check_quietly(journal_.record(Journal::Kind::routine, name, nullptr, unmap,
                                  [&] { return registered_text(); }),
                  name, log_);
    journal_.end_frame();
    counters_.map_seconds = map_seconds_ + seconds_since(start);
    ++counters_.unmaps;
}

}  // namespace texscope::cuda
