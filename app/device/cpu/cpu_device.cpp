#include "device/cpu/cpu_device.h"

#include <omp.h>

#include <cstring>

#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "core/image/measure.h"
#include "device/cpu/checks/arena_backend.h"
#include "device/cpu/cpu_module.h"
#include "device/devices.h"

namespace texscope {
namespace {

double measure_copy_rate() {
    constexpr std::size_t piece = 1 << 20;
    constexpr std::size_t pieces = 48;
    std::vector<u8> memory(2 * piece * pieces, 1);
    double quickest = 1e9;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const double start = omp_get_wtime();
#pragma omp parallel for
        for (std::size_t i = 0; i < pieces; ++i)
            std::memcpy(&memory[(pieces + i) * piece], &memory[i * piece], piece);
        quickest = std::min(quickest, omp_get_wtime() - start);
    }
    return static_cast<double>(memory.size()) / quickest;
}

class CpuDevice final : public Device {
  public:
    const DeviceInfo& info() const override { return info_; }
    const DeviceCounters& counters() const override { return counters_; }

    std::unique_ptr<Texture> make_texture(const Shape& shape) override {
        ++counters_.allocations;
        return cpu::make_cpu_texture(arena_, objects_, shape);
    }
    std::unique_ptr<Buffer> make_buffer(std::size_t bytes) override {
        ++counters_.allocations;
        return std::make_unique<cpu::ArenaBuffer>(arena_, bytes, &ranges_);
    }
    std::unique_ptr<Module> load(std::shared_ptr<const Program> program) override {
        return cpu::load_cpu_module(std::move(program), arena_, ranges_, objects_, worker_);
    }

    std::unique_ptr<Object> make_memory_texture(u64 address, const View& view) override {
        return cpu::make_cpu_memory_texture(objects_, address, view);
    }

    void write(u64 address, std::span<const u8> bytes) override {
        backend_.write(address, std::as_bytes(bytes));
    }
    void read(u64 address, std::span<u8> bytes) override {
        backend_.read(address, std::as_writable_bytes(bytes));
    }
    void fill(u64 address, u8 value, std::size_t bytes) override {
        backend_.fill(address, value, bytes);
    }

    instrument::Backend& check_backend() override { return backend_; }
    std::vector<instrument::AddressRange> memory_ranges() override {
        std::vector<instrument::AddressRange> ranges;
        for (const auto& [address, bytes] : ranges_) ranges.push_back({address, address + bytes});
        return ranges;
    }

    double copy_rate() override {
        static const double rate = measure_copy_rate();
        return rate;
    }
    std::size_t memory_in_use() override {
        std::size_t bytes = 0;
        for (const auto& allocation : arena_.allocations()) bytes += allocation.second;
        return bytes;
    }
    void read_marks(u64 marks, Size size, const Region& region, u8* out) override {
        merge_marks(cpu::pointer_to<u8>(marks), size.width, region, out);
    }
    LaunchSummary wait() override {
        counters_.living_handles = std::ssize(arena_.allocations());
        return worker_.take_summary();
    }

  private:
    DeviceInfo info_ = cpu_device_info();
    DeviceCounters counters_;
    Arena arena_;
    std::map<u64, u64> ranges_;
    cpu::ObjectTable objects_{arena_};
    cpu::ArenaBackend backend_{arena_};
    cpu::WorkerClient worker_{arena_};
};

}  // namespace

DeviceInfo cpu_device_info() {
    return {"cpu", fmt::format("CPU, {}", count_of(omp_get_max_threads(), "thread")), {}};
}

bool cpu_has_sandbox() {
    static const bool works = run_program({worker_program(), std::string(cpu::sandbox_probe_flag)},
                                          std::chrono::seconds(30))
                                  .succeeded;
    return works;
}

std::unique_ptr<Device> make_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace texscope
