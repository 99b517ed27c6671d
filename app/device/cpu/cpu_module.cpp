#include "device/cpu/cpu_module.h"

#include <omp.h>

#include <cstring>

#include <fmt/format.h>

#include "core/limits.h"
#include "device/devices.h"

namespace texscope::cpu {
namespace {

/// What a GPU gives to malloc unless it is told otherwise.
constexpr std::size_t heap_bytes = 8 << 20;

class CpuModule final : public Module {
  public:
    CpuModule(std::shared_ptr<const Program> program, Arena& arena, std::map<u64, u64>& ranges,
              const ObjectTable& objects, WorkerClient& worker)
        : program_(std::move(program)),
          kernel_(*program_->cpu_kernel),
          objects_(objects),
          worker_(worker),
          number_(worker.next_module_number()),
          variables_(arena, kernel_.layout.bytes, &ranges) {
        if (kernel_.uses_heap) heap_.emplace(arena, heap_bytes, &ranges);
        for (const ptx::PlacedVariable& variable : kernel_.layout.variables) {
            if (variable.space != "shared")
                std::ranges::copy(variable.contents, variables_.data() + variable.offset);
        }
        for (const ptx::Relocation& relocation : kernel_.layout.relocations) {
            const u64 bits =
                (variables_.address() + relocation.target) >> 8 * relocation.first_byte;
            std::memcpy(variables_.data() + relocation.at, &bits, relocation.bytes);
        }
    }

    void write_variable(const Symbol& variable, std::span<const u8> bytes) override {
        std::ranges::copy(bytes.first(std::min<u64>(bytes.size(), variable.size)),
                          variables_.data() + variable.address);
    }

    std::vector<u8> read_variable(const Symbol& variable) override {
        const u8* const start = variables_.data() + variable.address;
        return {start, start + variable.size};
    }

    std::optional<instrument::LoadedKernel> checked_kernel() override {
        if (!program_->checked) return std::nullopt;
        instrument::LoadedKernel loaded{program_->checked, address_of("texscope_state")};
        for (const instrument::Root& root : program_->checked->roots)
            loaded.variable_addresses.push_back(root.space == "global" &&
                                                        !root.variable.starts_with('$')
                                                    ? address_of(root.variable)
                                                    : 0);
        loaded.static_shared_end = static_cast<u32>(kernel_.layout.static_shared_bytes);
        loaded.resident_blocks = [this](const LaunchShape& shape) {
            accept(shape);
            return omp_get_max_threads();
        };
        return loaded;
    }

    void launch(const LaunchShape& shape, std::span<const std::string> arguments,
                double limit_seconds) override {
        accept(shape);
        std::string bytes(kernel_.argument_bytes, '\0');
        for (std::size_t i = 0; i < std::min(arguments.size(), kernel_.argument_offsets.size());
             ++i)
            arguments[i].copy(&bytes[kernel_.argument_offsets[i]],
                              bytes.size() - kernel_.argument_offsets[i]);
        const LaunchRequest request{shape,
                                    objects_.address(),
                                    variables_.address(),
                                    kernel_.layout.constant_bytes,
                                    heap_ ? heap_->address() : 0,
                                    heap_ ? heap_->size() : 0,
                                    address_of("texscope_state"),
                                    static_cast<u32>(kernel_.layout.static_shared_bytes),
                                    printf_capacity,
                                    number_};
        // A checked kernel stops itself at the limit, and says where it was.
        was_stopped_ = worker_.launch(
            {number_, program_->binary, program_->request.kernel.is_foreign && cpu_has_sandbox()},
            request, bytes, program_->checked ? 1.25 * limit_seconds + 0.1 : limit_seconds);
    }

    bool was_stopped() const override { return was_stopped_; }

  private:
    /// 0 if there is no such variable.
    u64 address_of(const std::string& name) const {
        const ptx::PlacedVariable* const variable = kernel_.layout.find(name);
        return variable != nullptr ? variables_.address() + variable->offset : 0;
    }

    /// Throws KernelFault if a GPU would not launch the kernel like this.
    void accept(const LaunchShape& shape) const {
        if (shape.block.volume() > kernel_.most_threads)
            throw KernelFault(
                KernelFault::Kind::refused,
                fmt::format(
                    "a block of {} is too large: this kernel's launch bounds allow {} threads",
                    to_string(shape.block), kernel_.most_threads));
        const u64 shared_bytes = kernel_.layout.static_shared_bytes + shape.shared_bytes;
        if (shared_bytes > limits::dynamic_shared_bytes)
            throw KernelFault(
                KernelFault::Kind::refused,
                fmt::format(
                    "a block would have {} bytes of shared memory, and a GPU allows at most {}",
                    with_commas(shared_bytes), with_commas(limits::dynamic_shared_bytes)));
    }

    std::shared_ptr<const Program> program_;
    const CpuKernel& kernel_;
    const ObjectTable& objects_;
    WorkerClient& worker_;
    u64 number_;
    ArenaBuffer variables_;
    std::optional<ArenaBuffer> heap_;
    bool was_stopped_ = false;
};

}  // namespace

std::unique_ptr<Module> load_cpu_module(std::shared_ptr<const Program> program, Arena& arena,
                                        std::map<u64, u64>& ranges, const ObjectTable& objects,
                                        WorkerClient& worker) {
    return std::make_unique<CpuModule>(std::move(program), arena, ranges, objects, worker);
}

}  // namespace texscope::cpu
