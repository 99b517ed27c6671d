#include "runtime/driver/graph.h"

#include <set>

namespace texscope::runtime {
namespace {

auto& living_nodes = *new std::set<const void*>;

Node& node_of(CUgraphNode handle) {
    require(living_nodes.contains(handle));
    return *reinterpret_cast<Node*>(handle);
}
CUgraphNode handle_of(Node* node) { return reinterpret_cast<CUgraphNode>(node); }

Graph& graph_of(const void* handle) {
    return *graphs().shared(static_cast<CUgraph>(const_cast<void*>(handle)),
                            CUDA_ERROR_INVALID_VALUE);
}

std::vector<Node*> nodes_of(const Graph& graph) {
    std::vector<Node*> nodes;
    for (const auto& node : graph.nodes) nodes.push_back(node.get());
    return nodes;
}

std::shared_ptr<Graph> clone_of(const Graph& graph) {
    auto clone = std::make_shared<Graph>();
    std::map<const Node*, Node*> twins;
    for (const auto& node : graph.nodes)
        (twins[node.get()] = clone->add(node->step, node->after))->original = node.get();
    for (const auto& node : clone->nodes) {
        for (Node*& earlier : node->after) earlier = twins.at(earlier);
    }
    return clone;
}

Node& twin_in(const void* clone, CUgraphNode original) {
    const auto& nodes = graph_of(clone).nodes;
    const auto twin = std::ranges::find_if(
        nodes, [&](const auto& node) { return key_of(node->original) == key_of(original); });
    require(twin != nodes.end());
    return **twin;
}

template <class Kind>
Kind& step_of(Node& node) {
    return out(std::get_if<Kind>(&node.step));
}

KernelStep kernel_step(const CUDA_KERNEL_NODE_PARAMS* given) {
    const CUDA_KERNEL_NODE_PARAMS& kernel = out(given);
    CUfunction function = kernel.func;
#if CUDA_VERSION >= 12000
    if (function == nullptr) function = reinterpret_cast<CUfunction>(kernel.kern);
#endif
    return make_kernel_step(function,
                            {{kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                             {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
                             kernel.sharedMemBytes},
                            kernel.kernelParams, kernel.extra, false);
}

void add_node(CUgraphNode* made, CUgraph graph, const CUgraphNode* dependencies, std::size_t count,
              Step step) {
    std::vector<Node*> after;
    for (std::size_t i = 0; i < count; ++i) after.push_back(&node_of((&out(dependencies))[i]));
    out(made) = handle_of(graph_of(graph).add(std::move(step), std::move(after)));
}

template <class Item>
void list_into(const std::vector<Item*>& items, CUgraphNode* list, std::size_t room,
               std::size_t* count) {
    out(count) = list != nullptr ? std::min(room, items.size()) : items.size();
    for (std::size_t i = 0; list != nullptr && i < room; ++i)
        list[i] = i < items.size() ? handle_of(items[i]) : nullptr;
}

struct Starter {
    Stream& stream;

    void operator()(std::monostate /*nothing*/) const {}
    void operator()(const KernelStep& kernel) const { submit(stream, false, plan_launch(kernel)); }
    void operator()(const CUDA_MEMCPY3D& copy) const { submit(stream, true, plan_copy(copy)); }
    void operator()(const CUDA_MEMSET_NODE_PARAMS& fill) const {
        submit(stream, true, plan_fill(fill));
    }
    void operator()(const CUDA_HOST_NODE_PARAMS& host) const {
        submit(stream, false, [host] { host.fn(host.userData); });
    }
    void operator()(EventRecord step) const {
        events().shared(step.event)->job = submit(stream, true, [] {});
    }
    void operator()(EventWait step) const {
        submit(
            stream, true, [] {}, events()[step.event].job);
    }
    void operator()(const std::shared_ptr<Graph>& graph) const {
        for (const Node* node : in_order(nodes_of(*graph))) {
            if (node->is_enabled) std::visit(*this, node->step);
        }
    }
};

}  // namespace

Graph::~Graph() {
    for (const auto& node : nodes) living_nodes.erase(node.get());
}

Node* Graph::add(Step step, std::vector<Node*> after) {
    Node* const node =
        nodes.emplace_back(std::make_unique<Node>(Node{std::move(step), std::move(after)})).get();
    living_nodes.insert(node);
    return node;
}

Handles<Graph, CUgraph>& graphs() {
    static auto& all = *new Handles<Graph, CUgraph>;
    return all;
}

std::vector<Node*> in_order(const std::vector<Node*>& last) {
    std::vector<Node*> ordered;
    std::set<Node*> seen;
    // A node is there twice: to be opened, and then to be listed.
    std::vector<std::pair<Node*, bool>> stack;
    for (auto node = last.rbegin(); node != last.rend(); ++node) stack.emplace_back(*node, false);
    while (!stack.empty()) {
        const auto [node, is_opened] = stack.back();
        stack.pop_back();
        if (is_opened) ordered.push_back(node);
        if (is_opened || !seen.insert(node).second) continue;
        stack.emplace_back(node, true);
        for (Node* earlier : node->after) stack.emplace_back(earlier, false);
    }
    return ordered;
}

void add_to_stream(Stream& stream, Step step) {
    if (!stream.capture) return std::visit(Starter{stream}, step);
    require(!stream.capture->is_spoiled, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    stream.last_nodes = {stream.capture->graph->add(std::move(step), stream.last_nodes)};
}

TEXSCOPE_CALL(cuGraphCreate, CUgraph* graph, unsigned /*flags*/) {
    out(graph) = graphs().add(std::make_shared<Graph>());
}
TEXSCOPE_CALL(cuGraphClone, CUgraph* clone, CUgraph graph) {
    out(clone) = graphs().add(clone_of(graph_of(graph)));
}
TEXSCOPE_CALL(cuGraphNodeFindInClone, CUgraphNode* node, CUgraphNode original, CUgraph clone) {
    out(node) = handle_of(&twin_in(clone, original));
}

TEXSCOPE_CALL(cuGraphDestroy, CUgraph graph) {
    graph_of(graph);
    graphs().remove(graph);
}

TEXSCOPE_CALL(cuGraphInstantiateWithFlags, CUgraphExec* executable, CUgraph graph,
              unsigned long long /*flags*/) {
    out(executable) = reinterpret_cast<CUgraphExec>(graphs().add(clone_of(graph_of(graph))));
}

TEXSCOPE_CALL(cuGraphExecDestroy, CUgraphExec executable) {
    body_cuGraphDestroy_call(reinterpret_cast<CUgraph>(executable));
}
TEXSCOPE_CALL(cuGraphUpload, CUgraphExec executable, CUstream /*stream*/) { graph_of(executable); }

TEXSCOPE_CALL(cuGraphLaunch, CUgraphExec executable, CUstream stream) {
    graph_of(executable);
    add_to_stream(stream_of(stream), graphs().shared(reinterpret_cast<CUgraph>(executable)));
}

TEXSCOPE_SYMBOL_CALL(update_in_11, "cuGraphExecUpdate", CUgraphExec executable, CUgraph graph,
                     CUgraphNode* blamed, CUgraphExecUpdateResult* outcome) {
    set_if_wanted(blamed, nullptr);
    auto& own = graph_of(executable).nodes;
    const auto& given = graph_of(graph).nodes;
    const bool is_alike = std::ranges::equal(own, given, [](const auto& a, const auto& b) {
        return a->step.index() == b->step.index() && a->after.size() == b->after.size();
    });
    out(outcome) =
        is_alike ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    require(is_alike, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    for (std::size_t i = 0; i < own.size(); ++i) own[i]->step = given[i]->step;
}

TEXSCOPE_CALL(cuGraphAddEmptyNode, CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
              std::size_t count) {
    add_node(node, graph, after, count, {});
}

TEXSCOPE_CALL(cuGraphAddKernelNode, CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
              std::size_t count, const CUDA_KERNEL_NODE_PARAMS* kernel) {
    add_node(node, graph, after, count, kernel_step(kernel));
}

TEXSCOPE_CALL(cuGraphAddMemcpyNode, CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
              std::size_t count, const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
    plan_copy(out(copy));
    add_node(node, graph, after, count, *copy);
}

TEXSCOPE_CALL(cuGraphAddMemsetNode, CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
              std::size_t count, const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext /*context*/) {
    plan_fill(out(fill));
    add_node(node, graph, after, count, *fill);
}

TEXSCOPE_CALL(cuGraphAddHostNode, CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
              std::size_t count, const CUDA_HOST_NODE_PARAMS* host) {
    add_node(node, graph, after, count, out(host));
}

TEXSCOPE_CALL(cuGraphAddChildGraphNode, CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
              std::size_t count, CUgraph child) {
    add_node(node, graph, after, count, clone_of(graph_of(child)));
}

/// CUgraphExecUpdateResultInfo, which CUDA 11's header lacks.
struct UpdateOutcome {
    CUgraphExecUpdateResult result;
    CUgraphNode blamed;
    CUgraphNode blamed_source;
};

TEXSCOPE_SYMBOL_CALL(update, "cuGraphExecUpdate_v2", CUgraphExec executable, CUgraph graph,
                     UpdateOutcome* outcome) {
    out(outcome) = {};
    body_update_in_11(executable, graph, nullptr, &outcome->result);
}

TEXSCOPE_SYMBOL_CALL(add_dependencies, "cuGraphAddDependencies", CUgraph /*graph*/,
                     const CUgraphNode* from, const CUgraphNode* to, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) node_of(to[i]).after.push_back(&node_of(from[i]));
}

TEXSCOPE_SYMBOL_CALL(add_dependencies_2, "cuGraphAddDependencies_v2", CUgraph graph,
                     const CUgraphNode* from, const CUgraphNode* to, const void* /*edges*/,
                     std::size_t count) {
    body_add_dependencies(graph, from, to, count);
}

TEXSCOPE_CALL(cuGraphGetNodes, CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
    list_into(nodes_of(graph_of(graph)), nodes, out(count), count);
}

TEXSCOPE_SYMBOL_CALL(get_edges, "cuGraphGetEdges", CUgraph graph, CUgraphNode* from,
                     CUgraphNode* to, std::size_t* count) {
    std::vector<Node*> starts;
    std::vector<Node*> ends;
    for (const auto& node : graph_of(graph).nodes) {
        starts.insert(starts.end(), node->after.begin(), node->after.end());
        ends.resize(starts.size(), node.get());
    }
    const std::size_t room = out(count);
    list_into(starts, from, room, count);
    list_into(ends, to, room, count);
}

TEXSCOPE_CALL(cuGraphNodeGetType, CUgraphNode node, CUgraphNodeType* type) {
    // In the order of Step.
    constexpr CUgraphNodeType types[] = {
        CU_GRAPH_NODE_TYPE_EMPTY,      CU_GRAPH_NODE_TYPE_KERNEL, CU_GRAPH_NODE_TYPE_MEMCPY,
        CU_GRAPH_NODE_TYPE_MEMSET,     CU_GRAPH_NODE_TYPE_HOST,   CU_GRAPH_NODE_TYPE_EVENT_RECORD,
        CU_GRAPH_NODE_TYPE_WAIT_EVENT, CU_GRAPH_NODE_TYPE_GRAPH};
    out(type) = types[node_of(node).step.index()];
}

TEXSCOPE_CALL(cuGraphKernelNodeGetParams, CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS* kernel) {
    Node& node = node_of(handle);
    auto& step = step_of<KernelStep>(node);
    node.argument_pointers.clear();
    for (const u64 offset : step.function->kernel.argument_offsets)
        node.argument_pointers.push_back(&step.arguments[offset]);
    const auto& [grid, block, shared_bytes] = step.shape;
    out(kernel) = {reinterpret_cast<CUfunction>(step.function.get()),
                   grid.x,
                   grid.y,
                   grid.z,
                   block.x,
                   block.y,
                   block.z,
                   shared_bytes,
                   node.argument_pointers.data()};
}

TEXSCOPE_CALL(cuGraphKernelNodeGetAttribute, CUgraphNode node, CUkernelNodeAttrID attribute,
              CUkernelNodeAttrValue* value) {
    out(value) = {};
    if (attribute == CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE)
        value->cooperative = step_of<KernelStep>(node_of(node)).is_cooperative;
}

TEXSCOPE_CALL(cuGraphMemcpyNodeGetParams, CUgraphNode node, CUDA_MEMCPY3D* copy) {
    out(copy) = step_of<CUDA_MEMCPY3D>(node_of(node));
}
TEXSCOPE_CALL(cuGraphMemsetNodeGetParams, CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill) {
    out(fill) = step_of<CUDA_MEMSET_NODE_PARAMS>(node_of(node));
}
TEXSCOPE_CALL(cuGraphHostNodeGetParams, CUgraphNode node, CUDA_HOST_NODE_PARAMS* host) {
    out(host) = step_of<CUDA_HOST_NODE_PARAMS>(node_of(node));
}
TEXSCOPE_CALL(cuGraphEventRecordNodeGetEvent, CUgraphNode node, CUevent* event) {
    out(event) = step_of<EventRecord>(node_of(node)).event;
}
TEXSCOPE_CALL(cuGraphEventWaitNodeGetEvent, CUgraphNode node, CUevent* event) {
    out(event) = step_of<EventWait>(node_of(node)).event;
}
TEXSCOPE_CALL(cuGraphChildGraphNodeGetGraph, CUgraphNode node, CUgraph* graph) {
    out(graph) = graphs().add(step_of<std::shared_ptr<Graph>>(node_of(node)));
}

TEXSCOPE_CALL(cuGraphKernelNodeSetParams, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* kernel) {
    step_of<KernelStep>(node_of(node)) = kernel_step(kernel);
}
TEXSCOPE_CALL(cuGraphMemcpyNodeSetParams, CUgraphNode node, const CUDA_MEMCPY3D* copy) {
    step_of<CUDA_MEMCPY3D>(node_of(node)) = out(copy);
}
TEXSCOPE_CALL(cuGraphMemsetNodeSetParams, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
    step_of<CUDA_MEMSET_NODE_PARAMS>(node_of(node)) = out(fill);
}

TEXSCOPE_CALL(cuGraphExecKernelNodeSetParams, CUgraphExec executable, CUgraphNode node,
              const CUDA_KERNEL_NODE_PARAMS* kernel) {
    step_of<KernelStep>(twin_in(executable, node)) = kernel_step(kernel);
}

TEXSCOPE_CALL(cuGraphExecMemcpyNodeSetParams, CUgraphExec executable, CUgraphNode node,
              const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
    step_of<CUDA_MEMCPY3D>(twin_in(executable, node)) = out(copy);
}

TEXSCOPE_CALL(cuGraphExecMemsetNodeSetParams, CUgraphExec executable, CUgraphNode node,
              const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext /*context*/) {
    step_of<CUDA_MEMSET_NODE_PARAMS>(twin_in(executable, node)) = out(fill);
}

TEXSCOPE_CALL(cuGraphNodeSetEnabled, CUgraphExec executable, CUgraphNode node,
              unsigned is_enabled) {
    twin_in(executable, node).is_enabled = is_enabled != 0;
}

}  // namespace texscope::runtime
