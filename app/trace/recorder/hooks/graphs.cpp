// Keeps the copy of each executable graph equal to it.
#include "trace/recorder/checks/graphs.h"

#include "trace/recorder/call.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

constexpr u64 device_launch_flag = 4;

void copy_graph(Call& call, CUgraphExec executable, CUgraph graph, u64 flags = 0) {
    const std::lock_guard lock(Registry::get().mutex);
    GraphCopies::get().copy(executable, graph);
    if ((flags & device_launch_flag) != 0) GraphCopies::get().has_device_launches = true;
    call.has_updated_graph = true;
}

/// `set` does to a node what the hooked function has done to the executable graph.
template <class Function, class Set>
void follow_update(HookTable& table, HookTable::Named<Function> function, Set set) {
    table.after_success(function, [set](Call& call, CUgraphExec executable, CUgraphNode original,
                                        auto* parameters, auto...) {
        const std::lock_guard lock(Registry::get().mutex);
        CUgraphNode node = GraphCopies::get().find_node(executable, original);
        if (node == nullptr || set(node, parameters) != CUDA_SUCCESS)
            GraphCopies::get().forget(executable);
        call.has_updated_graph = true;
    });
}

}  // namespace

void hook_graphs(HookTable& table) {
    if (!control().checks_kernels) return;
    for (const char* symbol : {"cuGraphInstantiate", "cuGraphInstantiate_v2"})
        table.after_success(
            HookTable::Named<void(CUgraphExec*, CUgraph)>{symbol},
            [](Call& call, CUgraphExec* made, CUgraph graph) { copy_graph(call, *made, graph); });
    table.after_success(TEXSCOPE_NAMED(cuGraphInstantiateWithFlags),
                        [](Call& call, CUgraphExec* made, CUgraph graph, u64 flags) {
                            copy_graph(call, *made, graph, flags);
                        });
    // Its parameters start with the flags.
    table.after_success(
        HookTable::Named<void(CUgraphExec*, CUgraph, const u64*)>{"cuGraphInstantiateWithParams"},
        [](Call& call, CUgraphExec* made, CUgraph graph, const u64* flags) {
            copy_graph(call, *made, graph, *flags);
        });
    for (const char* symbol : {"cuGraphExecUpdate", "cuGraphExecUpdate_v2"})
        table.after_success(HookTable::Named<void(CUgraphExec, CUgraph)>{symbol},
                            [](Call& call, CUgraphExec updated, CUgraph graph) {
                                copy_graph(call, updated, graph);
                            });

    // Any other change, and any that the runtime makes without a call that is followed.
    for (const std::string api : {"cuGraph", "cudaGraph"}) {
        for (const char* change :
             {"ExecDestroy", "ExecUpdate", "NodeSetEnabled", "ExecNodeSetParams",
              "ExecKernelNodeSetParams", "ExecMemcpyNodeSetParams", "ExecMemcpyNodeSetParams1D",
              "ExecMemcpyNodeSetParamsToSymbol", "ExecMemcpyNodeSetParamsFromSymbol",
              "ExecMemsetNodeSetParams", "ExecHostNodeSetParams", "ExecChildGraphNodeSetParams",
              "ExecEventRecordNodeSetEvent", "ExecEventWaitNodeSetEvent"}) {
            Hooks& hooks = table.hooks[api + change];
            if (hooks.after) continue;
            hooks.after =
                HookTable::unpacking<void(CUgraphExec)>([](Call& call, CUgraphExec changed) {
                    const std::lock_guard lock(Registry::get().mutex);
                    if (call.succeeded && !std::exchange(call.has_updated_graph, true))
                        GraphCopies::get().forget(changed);
                });
        }
    }
    follow_update(table, TEXSCOPE_NAMED(cuGraphExecKernelNodeSetParams),
                  [](CUgraphNode node, auto* kernel) {
                      return TEXSCOPE_DRIVER(cuGraphKernelNodeSetParams, node, kernel);
                  });
    follow_update(table, TEXSCOPE_NAMED(cuGraphExecMemcpyNodeSetParams),
                  [](CUgraphNode node, auto* copy) {
                      return TEXSCOPE_DRIVER(cuGraphMemcpyNodeSetParams, node, copy);
                  });
    follow_update(table, TEXSCOPE_NAMED(cuGraphExecMemsetNodeSetParams),
                  [](CUgraphNode node, auto* fill) {
                      return TEXSCOPE_DRIVER(cuGraphMemsetNodeSetParams, node, fill);
                  });
}

}  // namespace texscope::recorder
