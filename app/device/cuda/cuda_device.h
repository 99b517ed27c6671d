// A GPU as a Device. Only the files of this folder include this.
#pragma once

#include "device/cuda/module.h"
#include "gl/context.h"
#include "instrument/cuda/driver_backend.h"

namespace texscope::cuda {

/// Must match RegionView in tools.cu.
struct RegionView {
    explicit RegionView(const Region& region)
        : left(region.origin.x),
          top(region.origin.y),
          width(region.size.width),
          height(region.size.height),
          stride(region.stride),
          taken_width(region.taken().width),
          taken_height(region.taken().height) {}
    int left, top, width, height, stride, taken_width, taken_height;
};

class CudaDevice final : public Device {
  public:
    /// `gl` is null unless GL runs on this GPU and interop is wanted.
    CudaDevice(int index, DeviceInfo info, const GlFacts* gl, Log& log);

    const DeviceInfo& info() const override { return info_; }
    const DeviceCounters& counters() const override { return counters_; }

    std::unique_ptr<Texture> make_texture(const Shape& shape) override;
    std::unique_ptr<Buffer> make_buffer(std::size_t bytes) override;
    std::unique_ptr<Module> load(std::shared_ptr<const Program> program) override;
    std::unique_ptr<Object> make_memory_texture(u64 address, const View& view) override;
    void write(u64 address, std::span<const u8> bytes) override;
    void read(u64 address, std::span<u8> bytes) override;
    void fill(u64 address, u8 value, std::size_t bytes) override;
    instrument::Backend& check_backend() override { return check_backend_; }
    std::vector<instrument::AddressRange> memory_ranges() override {
        return instrument::ranges_for_device_memory(false);
    }
    double copy_rate() override;
    std::size_t memory_in_use() override;
    void read_marks(u64 marks, Size size, const Region& region, u8* out) override;
    LaunchSummary wait() override;

    /// Launches a kernel of tools.cu on tool_blocks() blocks.
    template <class... Arguments>
    void run_tool(const char* name, Arguments... arguments) {
        void* pointers[] = {&arguments...};
        launch_tool(name, pointers);
    }
    int tool_blocks() const { return tool_blocks_; }
    /// Scratch device memory for the results of a tools.cu kernel, valid until the next call.
    u64 tool_memory(std::size_t bytes);

    Log& log() const { return log_; }
    InteropFrame interop_frame() const override { return journal_.last_frame(); }
    Journal& journal() { return journal_; }
    LaunchQueue& queue() { return queue_; }
    DeviceCounters& tally() { return counters_; }
    /// The registered GL resources, which the outermost Access maps together.
    std::vector<cudaGraphicsResource_t>& registered() { return registered_; }

  private:
    void acquire_textures() override;
    void release_textures() noexcept override;
    std::string registered_text() const;
    void launch_tool(const char* name, void** arguments);

    DeviceInfo info_;
    Log& log_;
    int tool_blocks_;
    std::optional<GlFacts> gl_;
    DriverLog driver_log_;
    Journal journal_;
    LaunchQueue queue_;
    Cubin tools_;
    instrument::DriverBackend check_backend_{nullptr, true, &queue_};
    std::unique_ptr<Buffer> tool_memory_;
    std::vector<cudaGraphicsResource_t> registered_;
    DeviceCounters counters_;
    double map_seconds_ = 0;
    std::optional<double> copy_rate_;
};

/// With `interop`, a GL texture that is registered with CUDA; otherwise a plain CUDA array.
/// Throws SystemError.
std::unique_ptr<Texture> make_cuda_texture(CudaDevice& device, const Shape& shape, bool interop);
/// For a shape that is not flat. Throws SystemError.
std::unique_ptr<Texture> make_cuda_array(CudaDevice& device, const Shape& shape);

}  // namespace texscope::cuda
