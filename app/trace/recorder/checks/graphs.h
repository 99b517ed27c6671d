// A graph's kernels are checked by running its nodes one by one, from a copy of the graph, while an
// empty graph is launched in its place.
#pragma once

#include <variant>

#include "trace/recorder/kernels.h"

namespace texscope::recorder {

struct EventRecord {
    CUevent event = nullptr;
};
struct EventWait {
    CUevent event = nullptr;
};
using GraphStep = std::variant<KernelLaunch, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS,
                               CUDA_HOST_NODE_PARAMS, EventRecord, EventWait>;

class GraphCopies {
  public:
    /// Hold the registry's lock for all of these.
    static GraphCopies& get();

    void copy(CUgraphExec executable, CUgraph graph);
    /// Drops the copy, so that the graph runs as it is.
    void forget(CUgraphExec executable);
    void forget_context(CUcontext context) { empty_graphs_.erase(context); }
    /// The copy of one of the graph's nodes; null if there is none.
    CUgraphNode find_node(CUgraphExec executable, CUgraphNode original);
    /// In an order that respects all edges. The launches point into the copy. Throws Error with the
    /// reason if the graph has to run as it is.
    std::vector<GraphStep> steps_of(CUgraphExec executable, CUcontext context);
    /// Throws SystemError.
    CUgraphExec empty_graph(CUcontext context);

    /// A kernel that launches a graph must itself run in one.
    bool has_device_launches = false;

  private:
    std::map<CUgraphExec, CUgraph> copies_;
    std::map<CUcontext, CUgraphExec> empty_graphs_;
};

/// Puts the step into the stream, with `twin` for its kernel unless that is null.
CUresult submit(const GraphStep& step, CUfunction twin, CUstream stream);

// In hooks/copies.cpp: the destination counts as written. Hold the registry's lock.
void note_copy(const CUDA_MEMCPY3D& copy);
void note_fill(const CUDA_MEMSET_NODE_PARAMS& fill);

}  // namespace texscope::recorder
