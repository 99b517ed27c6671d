// The kinds of work that go into a stream or a graph.
#pragma once

#include <variant>

#include "runtime/driver/modules.h"
#include "runtime/driver/streams.h"

namespace texscope::runtime {

struct EventRecord {
    CUevent event;
};
struct EventWait {
    CUevent event;
};
using Step = std::variant<std::monostate, KernelStep, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS,
                          CUDA_HOST_NODE_PARAMS, EventRecord, EventWait, std::shared_ptr<Graph>>;

struct Node {
    Step step;
    std::vector<Node*> after;
    /// In a clone.
    const Node* original = nullptr;
    bool is_enabled = true;
    /// For cuGraphKernelNodeGetParams.
    std::vector<void*> argument_pointers;
};

struct Graph {
    Graph() = default;
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph();

    Node* add(Step step, std::vector<Node*> after);

    std::vector<std::unique_ptr<Node>> nodes;
};

/// Executable graphs are among them, under the same kind of handle.
Handles<Graph, CUgraph>& graphs();
/// These and all that they depend on, each after its dependencies.
std::vector<Node*> in_order(const std::vector<Node*>& last);

/// Or to the graph that the stream is captured into. Throws Failure if the step is not valid.
void add_to_stream(Stream& stream, Step step);

// In copies.cpp. They throw Failure, and return the work.
std::function<void()> plan_copy(const CUDA_MEMCPY3D& copy);
std::function<void()> plan_fill(const CUDA_MEMSET_NODE_PARAMS& fill);

}  // namespace texscope::runtime
