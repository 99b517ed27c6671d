#include "device/cuda/graphs.h"

#include <algorithm>

namespace texscope::cuda {
namespace {

constexpr std::size_t most_chains = 16;

CUDA_KERNEL_NODE_PARAMS node_parameters(const KernelCall& call, std::vector<void*>& pointers) {
    const auto& [grid, block, shared_bytes] = call.shape;
    return {call.function, grid.x,  grid.y,       grid.z,         block.x,
            block.y,       block.z, shared_bytes, pointers.data()};
}

}  // namespace

GraphCache::Chain::~Chain() {
    if (executable != nullptr) TEXSCOPE_DRIVER(cuGraphExecDestroy, executable);
    if (graph != nullptr) TEXSCOPE_DRIVER(cuGraphDestroy, graph);
}

void GraphCache::Chain::build(std::span<const KernelCall> wanted) {
    check(TEXSCOPE_DRIVER(cuGraphCreate, &graph, 0U), "cuGraphCreate");
    for (const KernelCall& call : wanted) {
        std::vector<void*> pointers = call.pointers();
        const CUDA_KERNEL_NODE_PARAMS parameters = node_parameters(call, pointers);
        CUgraphNode node = nullptr;
        check(TEXSCOPE_DRIVER(cuGraphAddKernelNode, &node, graph,
                              nodes.empty() ? nullptr : &nodes.back(), nodes.empty() ? 0U : 1U,
                              &parameters),
              "cuGraphAddKernelNode");
        nodes.push_back(node);
    }
    check(TEXSCOPE_DRIVER(cuGraphInstantiateWithFlags, &executable, graph, 0U),
          "cuGraphInstantiateWithFlags");
    calls.assign(wanted.begin(), wanted.end());
}

void GraphCache::Chain::update(std::span<const KernelCall> wanted) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
        if (calls[i] == wanted[i]) continue;
        std::vector<void*> pointers = wanted[i].pointers();
        const CUDA_KERNEL_NODE_PARAMS parameters = node_parameters(wanted[i], pointers);
        // A launch of this graph that is still under way keeps its own arguments.
        check(TEXSCOPE_DRIVER(cuGraphExecKernelNodeSetParams, executable, nodes[i], &parameters),
              "cuGraphExecKernelNodeSetParams");
        calls[i] = wanted[i];
    }
}

CUgraphExec GraphCache::graph_of(std::span<const KernelCall> calls) {
    const auto found = std::ranges::find_if(chains_, [&](const Chain& chain) {
        return std::ranges::equal(chain.calls, calls, {}, &KernelCall::function,
                                  &KernelCall::function);
    });
    if (found != chains_.end()) {
        chains_.splice(chains_.begin(), chains_, found);
        found->update(calls);
    } else {
        if (chains_.size() == most_chains) chains_.pop_back();
        chains_.emplace_front().build(calls);
    }
    return chains_.front().executable;
}

}  // namespace texscope::cuda
