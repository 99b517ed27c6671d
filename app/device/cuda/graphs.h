// Launches that follow each other, sent to the GPU as one CUDA graph.
#pragma once

#include <list>
#include <span>

#include "device/cuda/calls.h"
#include "instrument/cuda/kernel_call.h"

namespace texscope::cuda {

using instrument::KernelCall;

/// Building a graph costs far more than its launches would, so one is kept for each sequence of
/// kernels, and only its arguments change.
class GraphCache {
  public:
    /// A graph that makes these calls in order. It lasts until the next call. Throws CallError.
    CUgraphExec graph_of(std::span<const KernelCall> calls);
    /// Before a kernel that they may hold is unloaded.
    void clear() { chains_.clear(); }

  private:
    struct Chain {
        Chain() = default;
        Chain(const Chain&) = delete;
        Chain& operator=(const Chain&) = delete;
        ~Chain();

        void build(std::span<const KernelCall> wanted);
        void update(std::span<const KernelCall> wanted);

        /// As `executable` has them, each with its node in `graph`.
        std::vector<KernelCall> calls;
        std::vector<CUgraphNode> nodes;
        CUgraph graph = nullptr;
        CUgraphExec executable = nullptr;
    };

    /// The one that was used last comes first.
    std::list<Chain> chains_;
};

}  // namespace texscope::cuda
