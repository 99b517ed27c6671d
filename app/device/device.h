// The interface between the pipeline and a GPU or CPU that runs kernels. Used from one thread.
#pragma once

#include <memory>
#include <span>

#include "compile/compile.h"
#include "core/error.h"
#include "core/image/image.h"
#include "core/image/statistics.h"
#include "core/interop_frame.h"
#include "core/launch_state.h"
#include "instrument/launch/session.h"
#include "model/launch.h"

namespace texscope {

/// How texels reach the screen.
enum class Transport { automatic, interop, staged, host };

template <>
struct Names<Transport> {
    static constexpr std::string_view what = "transport";
    static constexpr std::array<std::string_view, 4> names{"auto", "interop", "staged", "host"};
};

struct DeviceInfo {
    std::string id;  // "cpu" or "cuda:0"
    std::string name;
    Target target;
};

/// A launch that ended badly.
class KernelFault : public Error {
  public:
    enum class Kind { crashed, timed_out, refused };
    KernelFault(Kind fault_kind, const std::string& detail, SourceLine at = {})
        : Error(detail), kind(fault_kind), where(std::move(at)) {}

    Kind kind;
    SourceLine where;  // empty unless a check has stopped the kernel there
};

/// Linear device memory, initially zero. A Buffer, Texture or Module must not outlive its device.
class Buffer {
  public:
    virtual ~Buffer() = default;
    virtual u64 address() const = 0;
    virtual std::size_t size() const = 0;
};

/// A texture object or a surface object. It must not outlive its texels.
class Object {
  public:
    virtual ~Object() = default;
    virtual u64 handle() const = 0;
};

/// An array of any kind, or linear memory; zeros at first. A Region is one of Shape::stacked.
class Texture {
  public:
    explicit Texture(const Shape& shape) : shape_(shape) {}
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;
    virtual ~Texture() = default;

    const Shape& shape() const { return shape_; }
    /// The GL texture that shares this storage; 0 unless the transport is interop.
    virtual unsigned gl_name() const { return 0; }
    /// All zeros without interop.
    virtual InteropTexture interop_handles() const { return {}; }

    virtual void upload(const Image& image) = 0;
    /// `out` has room for `region.taken()` texels. The region lies inside the texture.
    virtual void read(const Region& region, u8* out) = 0;
    /// Copy to and from linear device memory, ordered with respect to launches: a region as packed
    /// rows, or all levels as an Image has them.
    virtual void copy_to(u64 address, const Region& region) = 0;
    virtual void copy_all_to(u64 address) { copy_to(address, Region::whole(shape_.stacked())); }
    virtual void copy_from(u64 address) = 0;

    /// Valid for launches within the current Access, until the same `view` is requested with
    /// another sampler. Each view in [0, limits::bound_textures) has its own handle.
    virtual u64 texture_handle(const Sampler& sampler, int view) = 0;
    virtual u64 surface_handle(int view) = 0;
    /// On `levels` levels from View::level on. Not with interop, where each map may move the array.
    virtual std::unique_ptr<Object> make_object(ResourceKind kind, const View& view,
                                                int levels) = 0;

    /// What this device's texture unit returns.
    virtual std::vector<Words> sample(const Sampler& sampler, std::span<const Coordinates> at,
                                      const FetchForm& form) = 0;
    /// These two look at level 0.
    virtual Statistics measure(const HistogramRange& range) = 0;
    /// Over the first `channels`. `other` is on the same device and has the same size.
    virtual Difference compare(Texture& other, int channels) = 0;

    Image download(const Region& region) {
        Image image({shape_.format, region.taken()});
        read(region, image.bytes().data());
        return image;
    }
    Image download() {
        Image image(shape_);
        read_all(image.bytes().data());
        return image;
    }
    virtual void read_all(u8* out) { read(Region::whole(shape_.stacked()), out); }

  private:
    Shape shape_;
};

/// A Program, loaded, with variables of its own.
class Module {
  public:
    virtual ~Module() = default;
    virtual void write_variable(const Symbol& variable, std::span<const u8> bytes) = 0;
    virtual std::vector<u8> read_variable(const Symbol& variable) = 0;
    /// Nothing unless the Program is checked.
    virtual std::optional<instrument::LoadedKernel> checked_kernel() = 0;
    /// May return before the kernel ends. Throws KernelFault, as
    /// may Device::wait.
    virtual void launch(const LaunchShape& shape, std::span<const std::string> arguments,
                        double limit_seconds) = 0;
    /// Whether a check is known to have stopped the last launch. A GPU tells only afterwards.
    virtual bool was_stopped() const { return false; }
};

struct LaunchSummary {
    double kernel_seconds = 0;  // of the first launch since the last wait
    /// On the CPU, the calls of printf that were not intercepted in the source, and their number.
    std::vector<PrintfCall> printed;
    u64 printf_calls = 0;
};

/// Totals since the device was opened, which show what a frame costs.
struct DeviceCounters {
    u64 maps = 0;
    u64 unmaps = 0;
    u64 registrations = 0;
    u64 allocations = 0;
    u64 objects_created = 0;
    /// CUDA graphs of checked launches, until the last wait.
    u64 graphs = 0;
    /// Arrays, registrations, and texture and surface objects not yet destroyed. On the CPU, the
    /// number of allocations at the last wait.
    i64 living_handles = 0;
    double map_seconds = 0;  // the last map and unmap together
};

class Device {
  public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    virtual const DeviceInfo& info() const = 0;
    virtual const DeviceCounters& counters() const = 0;
    /// The calls of the last Access that launched a kernel, without its textures.
    virtual InteropFrame interop_frame() const { return {}; }

    /// Textures are made and destroyed outside any Access. These throw SystemError.
    virtual std::unique_ptr<Texture> make_texture(const Shape& shape) = 0;
    virtual std::unique_ptr<Buffer> make_buffer(std::size_t bytes) = 0;
    virtual std::unique_ptr<Module> load(std::shared_ptr<const Program> program) = 0;
    /// On the memory at `address`, which includes MemoryView::offset.
    virtual std::unique_ptr<Object> make_memory_texture(u64 address, const View& view) = 0;

    virtual void write(u64 address, std::span<const u8> bytes) = 0;
    virtual void read(u64 address, std::span<u8> bytes) = 0;
    virtual void fill(u64 address, u8 value, std::size_t bytes) = 0;

    /// Its calls are in order with the launches.
    virtual instrument::Backend& check_backend() = 0;
    /// Where a kernel may find memory that it was not given as an argument, in order.
    virtual std::vector<instrument::AddressRange> memory_ranges() = 0;
    /// Memory bandwidth of a large copy, in bytes read plus written per second. Measured on first
    /// use.
    virtual double copy_rate() = 0;
    /// For a GPU, this is the driver's figure, which includes other programs.
    virtual std::size_t memory_in_use() = 0;
    /// Reads the marks of `region`. Each output byte is the OR of a square of side `region.stride`.
    virtual void read_marks(u64 marks, Size size, const Region& region, u8* out) = 0;

    /// Waits for all launches.
    virtual LaunchSummary wait() = 0;

    /// While an Access exists, the device owns all textures and GL must not touch them. Accesses
    /// nest; the outermost one maps and unmaps.
    class Access {
      public:
        explicit Access(Device& device) : device_(device) {
            if (device_.access_depth_ == 0) device_.acquire_textures();
            ++device_.access_depth_;
        }
        Access(const Access&) = delete;
        Access& operator=(const Access&) = delete;
        ~Access() {
            if (--device_.access_depth_ == 0) device_.release_textures();
        }

      private:
        Device& device_;
    };

  protected:
    virtual void acquire_textures() {}
    virtual void release_textures() noexcept {}

  private:
    int access_depth_ = 0;
};

template <class T>
std::span<u8> bytes_of(T& object) {
    return {reinterpret_cast<u8*>(&object), sizeof object};
}

template <class T>
std::span<u8> bytes_of(std::vector<T>& objects) {
    return {reinterpret_cast<u8*>(objects.data()), objects.size() * sizeof(T)};
}

}  // namespace texscope
