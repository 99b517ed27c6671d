#include "trace/recorder/checks/graphs.h"

#include "core/cuda_result.h"
#include "instrument/cuda/driver_backend.h"
#include "trace/recorder/callbacks.h"
#include "trace/recorder/checks/twin_code.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

std::vector<CUgraphNode> nodes_in_order(CUgraph graph) {
    // The first version, which every driver has.
    static const DriverFunction<CUresult(CUgraph, CUgraphNode*, CUgraphNode*, std::size_t*)>
        get_edges("cuGraphGetEdges");
    std::size_t count = 0;
    TEXSCOPE_REQUIRE(cuGraphGetNodes, graph, nullptr, &count);
    std::vector<CUgraphNode> nodes(count);
    if (count > 0) TEXSCOPE_REQUIRE(cuGraphGetNodes, graph, nodes.data(), &count);
    instrument::require_success(get_edges(graph, nullptr, nullptr, &count), "cuGraphGetEdges");
    std::vector<CUgraphNode> from(count);
    std::vector<CUgraphNode> to(count);
    if (count > 0 && get_edges(graph, from.data(), to.data(), &count) != CUDA_SUCCESS)
        throw Error("it has programmatic dependencies");
    std::map<CUgraphNode, int> waiting;
    std::multimap<CUgraphNode, CUgraphNode> followers;
    for (std::size_t i = 0; i < count; ++i) {
        ++waiting[to[i]];
        followers.emplace(from[i], to[i]);
    }
    std::erase_if(nodes, [&](CUgraphNode node) { return waiting.contains(node); });
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        for (auto [edge, end] = followers.equal_range(nodes[i]); edge != end; ++edge) {
            if (--waiting[edge->second] == 0) nodes.push_back(edge->second);
        }
    }
    return nodes;
}

KernelLaunch launch_of(CUgraphNode node, [[maybe_unused]] CUcontext context) {
    static const DriverFunction<CUresult(const char**, CUfunction)> name_of_function(
        "cuFuncGetName");
    CUDA_KERNEL_NODE_PARAMS kernel{};
    TEXSCOPE_REQUIRE(cuGraphKernelNodeGetParams, node, &kernel);
    const char* name = nullptr;
    instrument::require_success(name_of_function(&name, kernel.func), "cuFuncGetName");
    KernelLaunch launch{kernel.func,
                        name,
                        {{kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                         {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
                         kernel.sharedMemBytes},
                        kernel.kernelParams,
                        kernel.extra};
#if CUDA_VERSION >= 12000
    if (kernel.ctx != nullptr && kernel.ctx != context) throw Error("it spans several contexts");
    if (kernel.kern != nullptr) launch.function = reinterpret_cast<CUfunction>(kernel.kern);
#endif
    CUkernelNodeAttrValue value{};
    TEXSCOPE_REQUIRE(cuGraphKernelNodeGetAttribute, node, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE,
                     &value);
    launch.is_cooperative = value.cooperative != 0;
    value = {};
    TEXSCOPE_DRIVER(cuGraphKernelNodeGetAttribute, node, CU_KERNEL_NODE_ATTRIBUTE_CLUSTER_DIMENSION,
                    &value);
    if (value.clusterDim.x * value.clusterDim.y * value.clusterDim.z > 1)
        throw Error("it has kernels in thread block clusters");
    return launch;
}

void add_steps(CUgraph graph, CUcontext context, std::vector<GraphStep>& steps) {
    for (CUgraphNode node : nodes_in_order(graph)) {
        CUgraphNodeType type{};
        CUgraph child = nullptr;
        TEXSCOPE_REQUIRE(cuGraphNodeGetType, node, &type);
        const auto next = [&]<class Step>(Step empty) -> Step& {
            return std::get<Step>(steps.emplace_back(empty));
        };
        switch (type) {
            case CU_GRAPH_NODE_TYPE_EMPTY: break;
            case CU_GRAPH_NODE_TYPE_KERNEL: steps.emplace_back(launch_of(node, context)); break;
            case CU_GRAPH_NODE_TYPE_MEMCPY:
                TEXSCOPE_REQUIRE(cuGraphMemcpyNodeGetParams, node, &next(CUDA_MEMCPY3D{}));
                break;
            case CU_GRAPH_NODE_TYPE_MEMSET:
                TEXSCOPE_REQUIRE(cuGraphMemsetNodeGetParams, node,
                                 &next(CUDA_MEMSET_NODE_PARAMS{}));
                break;
            case CU_GRAPH_NODE_TYPE_HOST:
                TEXSCOPE_REQUIRE(cuGraphHostNodeGetParams, node, &next(CUDA_HOST_NODE_PARAMS{}));
                break;
            case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
                TEXSCOPE_REQUIRE(cuGraphEventRecordNodeGetEvent, node, &next(EventRecord()).event);
                break;
            case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
                TEXSCOPE_REQUIRE(cuGraphEventWaitNodeGetEvent, node, &next(EventWait()).event);
                break;
            case CU_GRAPH_NODE_TYPE_GRAPH:
                TEXSCOPE_REQUIRE(cuGraphChildGraphNodeGetGraph, node, &child);
                add_steps(child, context, steps);
                break;
            default: throw Error("it has nodes for semaphores or memory operations");
        }
    }
}

thread_local const GraphRun* running_graph = nullptr;

struct Submitter {
    CUcontext context;
    CUstream stream;

    template <class... Parameters>
    CUresult recorded(const char* name, const char* kernel, CUresult (*type)(Parameters...),
                      std::type_identity_t<Parameters>... arguments) const {
        auto packed = pack_arguments(arguments...);
        ApiCall call{ApiCall::Moment::entry, name, false, context, kernel, &packed};
        on_own_call(call);
        const CUresult result =
            with_arguments(type, &packed, DriverFunction<CUresult(Parameters...)>(name));
        call.moment = ApiCall::Moment::exit;
        call.result = &result;
        on_own_call(call);
        return result;
    }
#define TEXSCOPE_RECORDED(function, kernel, ...)                                           \
    recorded(TEXSCOPE_SYMBOL(function), kernel, static_cast<decltype(&function)>(nullptr), \
             __VA_ARGS__)

    CUresult operator()(const KernelLaunch& launch) const {
        const auto& [grid, block, shared_bytes] = launch.shape;
        const char* const kernel = launch.symbol.c_str();
        return launch.is_cooperative
                   ? TEXSCOPE_RECORDED(cuLaunchCooperativeKernel, kernel, launch.function, grid.x,
                                       grid.y, grid.z, block.x, block.y, block.z, shared_bytes,
                                       stream, launch.arguments)
                   : TEXSCOPE_RECORDED(cuLaunchKernel, kernel, launch.function, grid.x, grid.y,
                                       grid.z, block.x, block.y, block.z, shared_bytes, stream,
                                       launch.arguments,
                                       launch.arguments != nullptr ? nullptr : launch.extra);
    }
    CUresult operator()(const CUDA_MEMCPY3D& copy) const {
        return TEXSCOPE_RECORDED(cuMemcpy3DAsync, nullptr, &copy, stream);
    }
    CUresult operator()(const CUDA_MEMSET_NODE_PARAMS& fill) const {
        const std::size_t pitch = fill.height > 1 ? fill.pitch : fill.width * fill.elementSize;
        if (fill.elementSize == 1)
            return TEXSCOPE_RECORDED(cuMemsetD2D8Async, nullptr, fill.dst, pitch,
                                     static_cast<u8>(fill.value), fill.width, fill.height, stream);
        if (fill.elementSize == 2)
            return TEXSCOPE_RECORDED(cuMemsetD2D16Async, nullptr, fill.dst, pitch,
                                     static_cast<u16>(fill.value), fill.width, fill.height, stream);
        return TEXSCOPE_RECORDED(cuMemsetD2D32Async, nullptr, fill.dst, pitch, fill.value,
                                 fill.width, fill.height, stream);
    }
    CUresult operator()(const CUDA_HOST_NODE_PARAMS& host) const {
        return TEXSCOPE_DRIVER(cuLaunchHostFunc, stream, host.fn, host.userData);
    }
    CUresult operator()(EventRecord step) const {
        return TEXSCOPE_DRIVER(cuEventRecord, step.event, stream);
    }
    CUresult operator()(EventWait step) const {
        return TEXSCOPE_DRIVER(cuStreamWaitEvent, stream, step.event, 0);
    }
};

}  // namespace

GraphCopies& GraphCopies::get() {
    static auto& copies = *new GraphCopies;
    return copies;
}

void GraphCopies::copy(CUgraphExec executable, CUgraph graph) {
    forget(executable);
    CUgraph clone = nullptr;
    if (TEXSCOPE_DRIVER(cuGraphClone, &clone, graph) == CUDA_SUCCESS) copies_[executable] = clone;
}

void GraphCopies::forget(CUgraphExec executable) {
    if (const auto copy = copies_.extract(executable))
        TEXSCOPE_DRIVER(cuGraphDestroy, copy.mapped());
}

CUgraphNode GraphCopies::find_node(CUgraphExec executable, CUgraphNode original) {
    CUgraphNode node = nullptr;
    const auto copy = copies_.find(executable);
    return copy != copies_.end() && TEXSCOPE_DRIVER(cuGraphNodeFindInClone, &node, original,
                                                    copy->second) == CUDA_SUCCESS
               ? node
               : nullptr;
}

std::vector<GraphStep> GraphCopies::steps_of(CUgraphExec executable, CUcontext context) {
    if (has_device_launches) throw Error("the program launches graphs from the device");
    const auto copy = copies_.find(executable);
    if (copy == copies_.end())
        throw Error(
            "it allocates memory, has conditions, or was changed in a way that is not "
            "followed");
    std::vector<GraphStep> steps;
    add_steps(copy->second, context, steps);
    return steps;
}

CUgraphExec GraphCopies::empty_graph(CUcontext context) {
    CUgraphExec& executable = empty_graphs_[context];
    if (executable != nullptr) return executable;
    CUgraph graph = nullptr;
    TEXSCOPE_REQUIRE(cuGraphCreate, &graph, 0);
    TEXSCOPE_REQUIRE(cuGraphInstantiateWithFlags, &executable, graph, 0);
    TEXSCOPE_DRIVER(cuGraphDestroy, graph);
    return executable;
}

std::optional<GraphRun> GraphRun::plan(CUgraphExec executable, CUcontext context, CUstream stream,
                                       std::string& why_not) {
    GraphRun run{context, stream};
    std::unique_lock lock(Registry::get().mutex);
    try {
        if (Registry::get().streams_in_capture > 0) throw Error("a stream was being captured");
        run.steps = GraphCopies::get().steps_of(executable, context);
        run.substitute = GraphCopies::get().empty_graph(context);
    } catch (const Error& error) {
        why_not = error.what();
        return std::nullopt;
    }
    const bool has_padded_memory = Registry::get().has_padded_memory;
    lock.unlock();
    // Kernels that go unchecked may rely on running side by side, so a graph of those stays whole.
    for (const GraphStep& step : run.steps) {
        const auto* const launch = std::get_if<KernelLaunch>(&step);
        if (launch == nullptr) continue;
        const auto twin = twin_code_of(context, *launch, has_padded_memory);
        if (twin->kernel) return run;
        why_not = twin->obstacle.why;
    }
    return why_not.empty() ? std::optional(run) : std::nullopt;
}

const GraphRun* GraphRun::running() { return running_graph; }

void GraphRun::run_nodes(u64 own_call) {
    call = own_call;
    running_graph = this;
    bool has_failed = false;
    for (const GraphStep& step : steps) {
        const CUresult result = std::visit(Submitter{context, stream}, step);
        if (result != CUDA_SUCCESS && !cuda_result::ends_cuda(result) &&
            !std::exchange(has_failed, true))
            write_note(
                fmt::format("a node of a graph failed with {} when it was run by itself; "
                            "--no-check leaves graphs as they are",
                            driver_error_name(result)));
    }
    running_graph = nullptr;
}

}  // namespace texscope::recorder
