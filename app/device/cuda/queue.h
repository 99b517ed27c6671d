// The user's launches in flight, each under its own time limit.
#pragma once

#include <array>

#include "device/cuda/graphs.h"
#include "device/cuda/journal.h"

namespace texscope::cuda {

/// Launches go to the default stream. A kernel cannot be stopped from inside its process, so the
/// supervisor is given each launch's deadline and enforces it.
///
/// While the GPU has earlier work, checked launches and the tools around them are held back, and
/// go as a graph. TEXSCOPE_CUDA flushes them first, so every other call keeps its place.
class LaunchQueue final : public instrument::LaunchCollector {
  public:
    LaunchQueue(Journal& journal, Log& log);
    LaunchQueue(const LaunchQueue&) = delete;
    LaunchQueue& operator=(const LaunchQueue&) = delete;
    ~LaunchQueue();

    using Description = std::function<std::string(const KernelCall&)>;
    /// Throws CallError if the driver refuses it.
    void launch(const KernelCall& call, double limit_seconds, const Description& describe);
    /// For a kernel that stops itself at its limit, in a shape that the driver has taken before.
    /// `describe` must last until the next flush.
    void launch_later(KernelCall call, double limit_seconds, const Description& describe);
    void add_tool(KernelCall call) override;
    void flush() override;
    /// Waits for every launch. Call before anything else that would wait for them.
    void drain();
    /// The time of the first launch since the last call.
    double take_kernel_seconds();
    /// Before a module is unloaded.
    void forget_graphs() { graphs_.clear(); }
    u64 graphs_launched() const { return graphs_launched_; }

  private:
    struct HeldLaunch {
        std::size_t call;
        double limit_seconds;
        const Description* describe;
    };

    void hold(KernelCall call);
    void launch_graph(std::span<const KernelCall> calls, std::span<const HeldLaunch> launches);
    void before_launch();
    void after_launch(double limit_seconds);

    Journal& journal_;
    Log& log_;
    cudaEvent_t start_ = nullptr;
    std::array<cudaEvent_t, 256> ends_{};
    /// Of the launches and graphs in flight, in the order of `ends_`.
    std::vector<double> limits_;
    double kernel_seconds_ = 0;
    std::vector<KernelCall> held_;
    /// Those of `held_` that are the user's.
    std::vector<HeldLaunch> held_launches_;
    GraphCache graphs_;
    u64 graphs_launched_ = 0;
};

}  // namespace texscope::cuda
