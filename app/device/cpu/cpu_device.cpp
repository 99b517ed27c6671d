#include "device/cpu/cpu_device.h"

#include <fmt/format.h>
#include <omp.h>

#include "core/image/measure.h"
#include "device/cpu/fetchers.h"
#include "device/cpu/passes.h"
#include "device/cpu/worker_client.h"
#include "device/devices.h"

namespace texscope {
namespace {

template <class T>
T* pointer_to(u64 address) {
    return reinterpret_cast<T*>(address);
}

class CpuBuffer final : public Buffer {
  public:
    CpuBuffer(Arena& arena, std::size_t size)
        : arena_(arena), memory_(arena.allocate(size)), size_(size) {}
    CpuBuffer(const CpuBuffer&) = delete;
    CpuBuffer& operator=(const CpuBuffer&) = delete;
    ~CpuBuffer() override { arena_.release(memory_); }

    u64 address() const override { return reinterpret_cast<u64>(memory_); }
    std::size_t size() const override { return size_; }
    u8* data() const { return memory_; }

  private:
    Arena& arena_;
    u8* memory_;
    std::size_t size_;
};

class CpuTexture final : public Texture {
  public:
    CpuTexture(Arena& arena, const Shape& shape)
        : Texture(shape),
          texels_(arena, shape.bytes()),
          objects_(arena, 2 * max_watched_textures * sizeof(cpu::TextureObject)) {}

    void upload(const Image& image) override {
        std::memcpy(texels_.data(), image.bytes().data(), texels_.size());
    }
    void read(const Region& region, u8* out) override {
        copy_region(texels_.data(), shape(), region, out);
    }
    void copy_to(u64 address, const Region& region) override {
        read(region, pointer_to<u8>(address));
    }
    void copy_from(u64 address) override {
        std::memcpy(texels_.data(), pointer_to<u8>(address), texels_.size());
    }

    u64 texture_handle(const Sampler& sampler, int view) override {
        return publish(2 * view, sampler);
    }
    u64 surface_handle(int view) override { return publish(2 * view + 1, {}); }

    std::vector<Words> sample(const Sampler& sampler, std::span<const Coordinates> at) override {
        const cpu::TextureObject object = describe(sampler);
        std::vector<Words> results;
        const cpu::Fetcher fetcher = cpu::fetcher_table()[object.fetcher];
        for (const Coordinates& place : at)
            results.push_back(bits_as<Words>(fetcher(&object, place.x, place.y)));
        return results;
    }

    Statistics measure(const HistogramRange& range) override {
        return measure_rows(texels_.data(), shape(), range);
    }

    Difference compare(Texture& other, int channels) override {
        return compare_rows(texels_.data(), shape(), static_cast<CpuTexture&>(other).texels_.data(),
                            other.shape(), channels);
    }

  private:
    cpu::TextureObject describe(const Sampler& sampler) const {
        return cpu::describe_texture(texels_.data(), shape().size.width, shape().size.height,
                                     shape().format->layout, sampler);
    }

    u64 publish(int index, const Sampler& sampler) {
        cpu::TextureObject* object = pointer_to<cpu::TextureObject>(objects_.address()) + index;
        *object = describe(sampler);
        return reinterpret_cast<u64>(object);
    }

    CpuBuffer texels_;
    CpuBuffer objects_;
};

class CpuDevice final : public Device {
  public:
    const DeviceInfo& info() const override { return info_; }
    const DeviceCounters& counters() const override { return counters_; }

    std::unique_ptr<Texture> make_texture(const Shape& shape) override {
        ++counters_.allocations;
        return std::make_unique<CpuTexture>(arena_, shape);
    }
    std::unique_ptr<Buffer> make_buffer(std::size_t bytes) override {
        ++counters_.allocations;
        return std::make_unique<CpuBuffer>(arena_, bytes);
    }
    std::unique_ptr<Module> load(std::shared_ptr<const Program> program) override {
        return worker_.load(std::move(program));
    }

    void write(u64 address, std::span<const u8> bytes) override {
        std::copy(bytes.begin(), bytes.end(), pointer_to<u8>(address));
    }
    void read(u64 address, std::span<u8> bytes) override {
        std::copy_n(pointer_to<u8>(address), bytes.size(), bytes.begin());
    }
    void fill(u64 address, u8 value, std::size_t bytes) override {
        std::memset(pointer_to<u8>(address), value, bytes);
    }

    void scan_coverage(const CoverageScan& scan) override { cpu::scan_coverage(scan); }
    double copy_rate() override { return cpu::copy_rate(); }
    std::size_t memory_in_use() override {
        std::size_t bytes = 0;
        for (const auto& allocation : arena_.allocations()) bytes += allocation.second;
        return bytes;
    }

    void read_marks(u64 marks, Size size, const Region& region, u8* out) override {
        merge_marks(pointer_to<u8>(marks), size.width, region, out);
    }

    LaunchSummary wait() override {
        counters_.living_handles = std::ssize(arena_.allocations());
        return worker_.take_summary();
    }

  private:
    DeviceInfo info_ = cpu_device_info();
    DeviceCounters counters_;
    Arena arena_;
    cpu::WorkerClient worker_{arena_};
};

}  // namespace

DeviceInfo cpu_device_info() {
    return {"cpu", fmt::format("CPU, {}", count_of(omp_get_max_threads(), "thread")), {}};
}

bool cpu_has_sandbox() {
    static const bool works = run_program({"/proc/self/exe", std::string(cpu::sandbox_probe_flag)},
                                          std::chrono::seconds(30))
                                  .succeeded;
    return works;
}

std::unique_ptr<Device> make_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace texscope
