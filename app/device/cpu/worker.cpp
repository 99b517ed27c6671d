// The process that runs CPU kernels, so that a kernel's crash or hang does not affect the window.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <omp.h>
#include <sys/mman.h>

#include "core/limits.h"
#include "device/cpu/faults.h"
#include "device/cpu/fetchers.h"
#include "device/cpu/fibers.h"
#include "device/cpu/sandbox.h"
#include "device/devices.h"
#include "platform/arena.h"
#include "platform/channel.h"

namespace texscope {
namespace cpu {
namespace {

constexpr std::size_t canary_bytes = 4096;
constexpr u8 canary = 0xc5;

struct alignas(1024) SharedBlock {
    u8 bytes[limits::dynamic_shared_bytes + 16 * canary_bytes];
};

void* dynamic_shared() {
    thread_local const std::unique_ptr<SharedBlock> block = std::make_unique<SharedBlock>();
    return block->bytes;
}

/// A module, loaded from memory so that nothing on disk has to be executable.
class LoadedModule {
  public:
    explicit LoadedModule(std::string_view binary)
        : file_(memfd_create("texscope-kernel", MFD_CLOEXEC)) {
        const bool written = write(file_.get(), binary.data(), binary.size()) == std::ssize(binary);
        handle_ = written ? load_library_from(file_) : nullptr;
        link_map* map = nullptr;
        if (handle_ == nullptr || dlinfo(handle_, RTLD_DI_LINKMAP, &map) != 0)
            end_with_fault("could not be loaded by the CPU device");
        base_ = map->l_addr;
        run = reinterpret_cast<RunBlocks*>(dlsym(handle_, "texscope_run"));
    }
    LoadedModule(const LoadedModule&) = delete;
    LoadedModule& operator=(const LoadedModule&) = delete;
    ~LoadedModule() { dlclose(handle_); }

    char* variable(u64 address) const { return reinterpret_cast<char*>(base_ + address); }

    RunBlocks* run;

  private:
    Descriptor file_;  // kept open, so that the next module's path differs
    void* handle_;
    std::uintptr_t base_;
};

void launch(const LoadedModule& module, Message& request) {
    static const Services services{fetcher_table(), gather_texels, run_fibers,
                                   barrier,         exchange,      active_lanes,
                                   dynamic_shared,  fault,         cast_out_of_range};
    struct alignas(64) Aligned {
        char bytes[64];
    };
    const auto shape = request.take<LaunchShape>();
    std::vector<std::vector<Aligned>> arguments(request.take<std::size_t>());
    std::vector<void*> pointers;
    for (std::vector<Aligned>& argument : arguments) {
        const std::string_view bytes = request.take_bytes();
        argument.resize(bytes.size() / sizeof(Aligned) + 1);
        std::memcpy(argument.data(), bytes.data(), bytes.size());
        pointers.push_back(argument.data());
    }
    const Launch description{shape.grid.x,  shape.grid.y,    shape.block.x,
                             shape.block.y, pointers.data(), &services};
    const u64 blocks = shape.grid.volume();
    // Enough ranges to balance the load across cores, and few enough that scheduling them is cheap.
    const u64 range = std::max<u64>(1, blocks / 16 / omp_get_max_threads());
#pragma omp parallel
    {
        u8* const beyond = static_cast<u8*>(dynamic_shared()) + shape.shared_bytes;
        if (shape.shared_bytes > 0) std::fill_n(beyond, canary_bytes, canary);
#pragma omp for schedule(dynamic) nowait
        for (u64 first = 0; first < blocks; first += range)
            module.run(&description, first, std::min(range, blocks - first));
        if (shape.shared_bytes > 0 &&
            std::count(beyond, beyond + canary_bytes, canary) != canary_bytes) {
            end_with_fault(
                "wrote past the end of its dynamic shared memory; give it more with --shared");
        }
    }
}

/// Does the setup that needs system calls, then enters the sandbox. Returns whether it is active.
bool confine_worker() {
    // Additional malloc arenas would read /proc and /sys, which the sandbox forbids.
    mallopt(M_ARENA_MAX, 1);
    omp_set_dynamic(0);
#pragma omp parallel
    prepare_thread_for_faults();
    const int nothing = open("/dev/null", O_RDWR);
    for (const int standard : {0, 1, 2}) dup2(nothing, standard);
    closefrom(worker_socket + 1);
    return enter_sandbox();
}

[[noreturn]] void serve() {
    Channel channel{Descriptor(worker_socket)};
    Message greeting = channel.receive().value_or(Message());
    u8* const base = greeting.take<u8*>();
    if (!attach_arena(worker_arena, base)) _exit(2);
    report_faults_to(*greeting.take<Report*>());
    const bool is_confined = confine_worker();

    std::unique_ptr<LoadedModule> module;
    while (std::optional<Message> request = channel.receive()) {
        std::map<std::size_t, std::size_t> allocations;
        for (auto count = request->take<std::size_t>(); count > 0; --count) {
            const auto offset = request->take<std::size_t>();
            allocations[offset] = request->take<std::size_t>();
        }
        if (!allocations.empty()) expose_allocations(base, allocations);
        if (request->take<bool>() && !is_confined)
            end_with_fault("was not run, as the sandbox could not be set up");
        if (const std::string_view binary = request->take_bytes(); !binary.empty())
            module = std::make_unique<LoadedModule>(binary);
        if (!module) _exit(2);
        for (auto count = request->take<std::size_t>(); count > 0; --count) {
            char* const variable = module->variable(request->take<u64>());
            const std::string_view bytes = request->take_bytes();
            bytes.copy(variable, bytes.size());
        }
        Message reply;
        if (request->take<Command>() == Command::launch) {
            const double start = omp_get_wtime();
            launch(*module, *request);
            reply.put(omp_get_wtime() - start);
        } else {
            const char* const variable = module->variable(request->take<u64>());
            reply.put_bytes(variable, request->take<u64>());
        }
        channel.send(reply);
    }
    _exit(0);
}

}  // namespace
}  // namespace cpu

void serve_if_cpu_worker(int argc, char** argv) {
    if (argc == 2 && argv[1] == cpu::worker_flag) cpu::serve();
    if (argc == 2 && argv[1] == cpu::sandbox_probe_flag) _exit(cpu::enter_sandbox() ? 0 : 1);
}

}  // namespace texscope
