// A graph is recorded and checked by making a call for each of its nodes, from a copy of the graph,
// while an empty graph is launched in its place.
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

/// One launch of a graph.
struct GraphRun {
    /// Nothing if the graph has to run as it is; `why_not` is then set if that leaves it unchecked.
    /// Compiles its twins. The registry is not locked.
    static std::optional<GraphRun> plan(CUgraphExec executable, CUcontext context, CUstream stream,
                                        std::string& why_not);
    /// The one whose nodes this thread is running, or null.
    static const GraphRun* running();

    void run_nodes(u64 own_call);

    CUcontext context;
    CUstream stream;
    CUgraphExec substitute;
    std::vector<GraphStep> steps;
    /// Its kernels have this number too.
    u64 launch_number = 0;
    u64 call = 0;
};

}  // namespace texscope::recorder
