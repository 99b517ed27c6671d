#include "device/cuda/queue.h"

#include <fmt/format.h>

#include <utility>

#include "platform/recovery_memory.h"

namespace texscope::cuda {
namespace {

/// The GPU runs one graph while the next is put together. The number is even, so that a pair of
/// textures that swaps is back where the graph has it.
constexpr std::size_t most_launches_in_graph = 8;
/// Fewer are quicker one by one.
constexpr std::size_t least_launches_in_graph = 4;

void launch_tool(const KernelCall& call) { check(call.launch(nullptr), "cuLaunchKernel"); }

void arm(double seconds) {
    if (RecoveryMemory* recovery = RecoveryMemory::inherited())
        recovery->arm(std::chrono::duration<double>(seconds));
}

bool ends_at_once(cudaEvent_t event) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
    cudaError_t state = cudaEventQuery(event);
    while (state == cudaErrorNotReady && std::chrono::steady_clock::now() < deadline)
        state = cudaEventQuery(event);
    return state == cudaSuccess;
}

}  // namespace

LaunchQueue::LaunchQueue(Journal& journal, Log& log) : journal_(journal), log_(log) {
    TEXSCOPE_CUDA(cudaEventCreate, &start_);
    for (cudaEvent_t& end : ends_)
        TEXSCOPE_CUDA(cudaEventCreateWithFlags, &end,
                      &end == ends_.data() ? cudaEventDefault : cudaEventDisableTiming);
}

LaunchQueue::~LaunchQueue() {
    if (holder_of_launches == this) holder_of_launches = nullptr;
    check_quietly(cudaEventDestroy(start_), "cudaEventDestroy", log_);
    for (cudaEvent_t end : ends_) check_quietly(cudaEventDestroy(end), "cudaEventDestroy", log_);
}

void LaunchQueue::launch(const KernelCall& call, double limit_seconds,
                         const Description& describe) {
    flush();
    before_launch();
    journal_.make(
        Journal::Kind::launch, "cuLaunchKernel", nullptr,
        [&] { return static_cast<cudaError_t>(call.launch(nullptr)); },
        [&] { return describe(call); });
    after_launch(limit_seconds);
}

void LaunchQueue::launch_later(KernelCall call, double limit_seconds, const Description& describe) {
    // The first launch goes alone, as it is the one that is timed.
    if (limits_.empty()) return launch(call, limit_seconds, describe);
    held_launches_.push_back({held_.size(), limit_seconds, &describe});
    hold(std::move(call));
    if (held_launches_.size() == most_launches_in_graph) flush();
}

void LaunchQueue::add_tool(KernelCall call) {
    limits_.empty() && held_.empty() ? launch_tool(call) : hold(std::move(call));
}

void LaunchQueue::hold(KernelCall call) {
    if (holder_of_launches != this) send_held_launches();
    holder_of_launches = this;
    held_.push_back(std::move(call));
}

void LaunchQueue::flush() {
    if (held_.empty()) return;
    holder_of_launches = nullptr;
    const std::vector<KernelCall> calls = std::exchange(held_, {});
    const std::vector<HeldLaunch> launches = std::exchange(held_launches_, {});
    if (launches.size() >= least_launches_in_graph) return launch_graph(calls, launches);
    for (std::size_t i = 0; i < calls.size(); ++i) {
        const auto own = std::ranges::find(launches, i, &HeldLaunch::call);
        own == launches.end() ? launch_tool(calls[i])
                              : launch(calls[i], own->limit_seconds, *own->describe);
    }
}

void LaunchQueue::launch_graph(std::span<const KernelCall> calls,
                               std::span<const HeldLaunch> launches) {
    CUgraphExec graph = graphs_.graph_of(calls);
    before_launch();
    journal_.make(
        Journal::Kind::launch, "cuGraphLaunch", nullptr,
        [&] { return static_cast<cudaError_t>(TEXSCOPE_DRIVER(cuGraphLaunch, graph, nullptr)); },
        [&] {
            return fmt::format("{} checked launches from {} on", launches.size(),
                               (*launches[0].describe)(calls[launches[0].call]));
        });
    ++graphs_launched_;
    double limit_seconds = 0;
    for (const HeldLaunch& launch : launches) limit_seconds += launch.limit_seconds;
    after_launch(limit_seconds);
}

void LaunchQueue::before_launch() {
    if (limits_.size() == ends_.size()) drain();
    if (limits_.empty()) TEXSCOPE_CUDA(cudaEventRecord, start_);
}

void LaunchQueue::after_launch(double limit_seconds) {
    if (limits_.empty()) arm(limit_seconds);
    TEXSCOPE_CUDA(cudaEventRecord, ends_[limits_.size()]);
    limits_.push_back(limit_seconds);
}

void LaunchQueue::drain() {
    flush();
    const std::vector<double> limits = std::exchange(limits_, {});
    const std::size_t launches = limits.size();
    if (launches == 0) return;
    // Try the last event first: synchronizing on each of many short launches would add about 10%.
    const bool all_ended = launches > 1 && ends_at_once(ends_[launches - 1]);
    for (std::size_t i = 0; i < launches && !all_ended; ++i) {
        arm(limits[i]);
        TEXSCOPE_CUDA(cudaEventSynchronize, ends_[i]);
    }
    if (RecoveryMemory* recovery = RecoveryMemory::inherited()) recovery->disarm();
    float milliseconds = 0;
    TEXSCOPE_CUDA(cudaEventElapsedTime, &milliseconds, start_, ends_[0]);
    if (kernel_seconds_ == 0) kernel_seconds_ = milliseconds / 1000.0;
}

double LaunchQueue::take_kernel_seconds() { return std::exchange(kernel_seconds_, 0); }

}  // namespace texscope::cuda
