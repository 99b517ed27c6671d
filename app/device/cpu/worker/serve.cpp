#include "device/cpu/worker/serve.h"

#include <fcntl.h>
#include <malloc.h>
#include <omp.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <utility>

#include "core/error.h"
#include "device/cpu/natives/natives.h"
#include "device/cpu/sandbox/faults.h"
#include "device/cpu/sandbox/sandbox.h"
#include "device/cpu/worker/jit.h"
#include "platform/arena.h"
#include "platform/channel.h"

namespace texscope::cpu {
namespace {

Context common_context(const LaunchRequest& request, const void* arguments, Launch& launch) {
    Context context{};
    const LaunchShape& shape = request.shape;
    std::ranges::copy(std::array{shape.block.x, shape.block.y, shape.block.z}, context.block_size);
    std::ranges::copy(std::array{shape.grid.x, shape.grid.y, shape.grid.z}, context.grid_size);
    context.dynamic_shared_bytes = shape.shared_bytes;
    context.shared_bytes = request.static_shared_bytes + shape.shared_bytes;
    context.variables = request.variables;
    context.constant_bytes = request.constant_bytes;
    context.arguments = reinterpret_cast<u64>(arguments);
    context.grid_workspace = request.grid_workspace;
    context.natives = native_table();
    context.launch = &launch;
    return context;
}

void run_on_all_cores(const LoadedCode& code, const LaunchShape& shape, const Context& common) {
    const Dim3 grid = shape.grid;
    // Enough ranges to balance the load across cores, and few enough that taking them is cheap.
    // They start in order, so a block that waits for a lower one does not wait for ever.
    const u64 range = std::max<u64>(1, grid.volume() / 32 / omp_get_max_threads());
    std::atomic<u64> next_range = 0;
#pragma omp parallel if (grid.volume() > 1)
    {
        thread_local BlockRunner& runner = *new BlockRunner;
        Context context = common;
        context.core = omp_get_thread_num();
        runner.start_launch(code, shape, context);
        for (u64 first = 0; (first = next_range.fetch_add(range)) < grid.volume();) {
            for (u64 block = first;
                 block < std::min<u64>(first + range, grid.volume()) && !common.launch->is_stopped;
                 ++block) {
                runner.start_block(grid.position_of(block));
                while (runner.go_on()) continue;
            }
        }
    }
}

/// Blocks that wait for each other take turns on one core.
void run_side_by_side(const LoadedCode& code, const LaunchShape& shape, const Context& common) {
    static std::deque<BlockRunner> runners;
    while (runners.size() < shape.grid.volume()) runners.emplace_back();
    for (u64 block = 0; block < shape.grid.volume(); ++block) {
        runners[block].start_launch(code, shape, common);
        runners[block].start_block(shape.grid.position_of(block));
    }
    for (bool is_running = true; std::exchange(is_running, false);) {
        for (BlockRunner& runner : runners) is_running = runner.go_on() || is_running;
    }
}

Message run_launch(const LoadedCode& code, const LaunchRequest& request,
                   std::string_view argument_bytes) {
    static std::map<u64, Heap> heaps;
    const double start = omp_get_wtime();
    std::vector<Row> arguments(argument_bytes.size() / sizeof(Row) + 1);
    argument_bytes.copy(reinterpret_cast<char*>(arguments.data()), argument_bytes.size());
    Launch launch;
    launch.objects = reinterpret_cast<const TextureObject*>(request.objects);
    if (request.heap != 0)
        launch.heap =
            &heaps.try_emplace(request.heap_number, Heap{request.heap, request.heap_bytes})
                 .first->second;
    launch.most_printed = request.most_printed;
    if (request.check_state != 0) start_checked_launch(request.check_state);
    (request.grid_workspace != 0 ? run_side_by_side : run_on_all_cores)(
        code, request.shape, common_context(request, arguments.data(), launch));
    Message reply;
    reply.put(LaunchReply{omp_get_wtime() - start, launch.printf_calls, launch.is_stopped});
    reply.put_bytes(launch.printed.data(), launch.printed.size() * sizeof(PrintfCall));
    return reply;
}

/// Does the setup that needs system calls, then enters the sandbox. Returns whether it is active.
bool confine_worker() {
    // Additional malloc arenas would read /proc and /sys, which the sandbox forbids.
    mallopt(M_ARENA_MAX, 1);
    omp_set_dynamic(0);
#pragma omp parallel
    prepare_thread_for_faults();
    // LLVM looks at the machine when it makes its first JIT.
    LLVMOrcLLJITRef first = nullptr;
    LLVMConsumeError(LLVMOrcCreateLLJIT(&first, nullptr));

    const int nothing = open("/dev/null", O_RDWR);
    for (const int standard : {0, 1, 2}) dup2(nothing, standard);
    closefrom(worker_socket + 1);
    return enter_sandbox();
}

}  // namespace

void serve() {
    Channel channel{Descriptor(worker_socket)};
    Message greeting = channel.receive().value_or(Message());
    u8* const base = greeting.take<u8*>();
    if (!attach_arena(worker_arena, base)) _exit(2);
    report_faults_to(*greeting.take<Report*>());
    const bool is_confined = confine_worker();

    std::array<std::unique_ptr<Jit>, module_places> modules;
    while (std::optional<Message> request = channel.receive()) {
        std::map<std::size_t, std::size_t> allocations;
        for (auto count = request->take<std::size_t>(); count > 0; --count) {
            const auto offset = request->take<std::size_t>();
            allocations[offset] = request->take<std::size_t>();
        }
        if (!allocations.empty()) expose_allocations(base, allocations);
        if (request->take<bool>() && !is_confined)
            end_with_fault("was not run, as the sandbox could not be set up");
        std::unique_ptr<Jit>& module = modules.at(request->take<u32>());
        try {
            if (const std::string_view object = request->take_bytes(); !object.empty())
                module = std::make_unique<Jit>(object);
        } catch (const SystemError& error) {
            end_with_fault("could not be loaded by the CPU device: {}", error.what());
        }
        if (!module) _exit(2);
        const auto launch = request->take<LaunchRequest>();
        channel.send(run_launch(module->code(), launch, request->take_bytes()));
    }
    _exit(0);
}

}  // namespace texscope::cpu
