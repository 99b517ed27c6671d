// Streams, events, graphs and interop, which the runtime has much as the driver does.
#include "runtime/cudart/forward.h"
#include "runtime/driver/machine.h"

// Their header needs the system's GL headers.
extern "C" {
CUresult cuGraphicsGLRegisterImage(CUgraphicsResource*, unsigned, unsigned, unsigned);
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource*, unsigned, unsigned);
CUresult cuGLGetDevices_v2(unsigned*, CUdevice*, unsigned, int);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource**, unsigned, unsigned, unsigned);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource**, unsigned, unsigned);
cudaError_t cudaGLGetDevices(unsigned*, int*, unsigned, int);
// Each toolkit's header has only some of these.
CUresult update_graph(CUgraphExec, CUgraph, void*) asm("cuGraphExecUpdate_v2");
CUresult update_graph_in_11(CUgraphExec, CUgraph, void*,
                            CUgraphExecUpdateResult*) asm("cuGraphExecUpdate");
CUresult add_dependencies(CUgraph, const CUgraphNode*, const CUgraphNode*,
                          std::size_t) asm("cuGraphAddDependencies");
}

namespace texscope::runtime {
namespace {

CUDA_KERNEL_NODE_PARAMS driver_kernel(const cudaKernelNodeParams* given) {
    const auto& [kernel, grid, block, shared_bytes, arguments, extra] = out(given);
    return {kernel_of(kernel), grid.x,  grid.y,       grid.z,    block.x,
            block.y,           block.z, shared_bytes, arguments, extra};
}

CUcontext own_context() {
    start();
    return current_context_handle();
}

}  // namespace

TEXSCOPE_SAME_AS(cudaStreamCreateWithFlags, cuStreamCreate)
TEXSCOPE_SAME_AS(cudaStreamCreateWithPriority, cuStreamCreateWithPriority)
TEXSCOPE_SAME_AS(cudaStreamDestroy, cuStreamDestroy)
TEXSCOPE_SAME_AS(cudaStreamGetFlags, cuStreamGetFlags)
TEXSCOPE_SAME_AS(cudaStreamQuery, cuStreamQuery)
TEXSCOPE_SAME_AS(cudaStreamSynchronize, cuStreamSynchronize)
TEXSCOPE_SAME_AS(cudaStreamWaitEvent, cuStreamWaitEvent)
TEXSCOPE_SAME_AS(cudaLaunchHostFunc, cuLaunchHostFunc)
TEXSCOPE_SAME_AS(cudaStreamBeginCapture, cuStreamBeginCapture)
TEXSCOPE_SAME_AS(cudaStreamEndCapture, cuStreamEndCapture)
TEXSCOPE_SAME_AS(cudaStreamIsCapturing, cuStreamIsCapturing)
TEXSCOPE_SAME_AS(cudaEventCreateWithFlags, cuEventCreate)
TEXSCOPE_SAME_AS(cudaEventDestroy, cuEventDestroy)
TEXSCOPE_SAME_AS(cudaEventRecord, cuEventRecord)
TEXSCOPE_SAME_AS(cudaEventRecordWithFlags, cuEventRecordWithFlags)
TEXSCOPE_SAME_AS(cudaEventQuery, cuEventQuery)
TEXSCOPE_SAME_AS(cudaEventSynchronize, cuEventSynchronize)
TEXSCOPE_SAME_AS(cudaEventElapsedTime, cuEventElapsedTime)

TEXSCOPE_CALL(cudaStreamCreate, cudaStream_t* stream) {
    call_driver(cuStreamCreate, stream, CU_STREAM_DEFAULT);
}
TEXSCOPE_CALL(cudaEventCreate, cudaEvent_t* event) {
    call_driver(cuEventCreate, event, CU_EVENT_DEFAULT);
}

TEXSCOPE_CALL(cudaStreamAddCallback, cudaStream_t stream, cudaStreamCallback_t function, void* user,
              unsigned flags) {
    call_driver(cuStreamAddCallback, stream, bits_as<CUstreamCallback>(function), user, flags);
}

TEXSCOPE_SAME_AS(cudaGraphCreate, cuGraphCreate)
TEXSCOPE_SAME_AS(cudaGraphClone, cuGraphClone)
TEXSCOPE_SAME_AS(cudaGraphDestroy, cuGraphDestroy)
TEXSCOPE_SAME_AS(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags)
TEXSCOPE_SAME_AS(cudaGraphExecDestroy, cuGraphExecDestroy)
TEXSCOPE_SAME_AS(cudaGraphUpload, cuGraphUpload)
TEXSCOPE_SAME_AS(cudaGraphLaunch, cuGraphLaunch)
TEXSCOPE_SAME_AS(cudaGraphGetNodes, cuGraphGetNodes)
TEXSCOPE_SAME_AS(cudaGraphNodeGetType, cuGraphNodeGetType)
TEXSCOPE_SAME_AS(cudaGraphNodeFindInClone, cuGraphNodeFindInClone)
TEXSCOPE_SAME_AS(cudaGraphNodeSetEnabled, cuGraphNodeSetEnabled)
TEXSCOPE_SAME_AS(cudaGraphAddEmptyNode, cuGraphAddEmptyNode)
TEXSCOPE_SAME_AS(cudaGraphAddHostNode, cuGraphAddHostNode)
TEXSCOPE_SAME_AS(cudaGraphAddChildGraphNode, cuGraphAddChildGraphNode)

// These three have other parameters from one major version to the next.
TEXSCOPE_SYMBOL_CALL(instantiate, "cudaGraphInstantiate", cudaGraphExec_t* executable,
                     cudaGraph_t graph, u64 flags) {
    call_driver(cuGraphInstantiateWithFlags, executable, graph, runtime_major() > 11 ? flags : 0);
}

TEXSCOPE_SYMBOL_CALL(update_executable, "cudaGraphExecUpdate", cudaGraphExec_t executable,
                     cudaGraph_t graph, void* third, CUgraphExecUpdateResult* fourth) {
    runtime_major() > 11 ? call_driver(update_graph, executable, graph, third)
                         : call_driver(update_graph_in_11, executable, graph, third, fourth);
}

TEXSCOPE_SYMBOL_CALL(depend, "cudaGraphAddDependencies", cudaGraph_t graph,
                     const cudaGraphNode_t* from, const cudaGraphNode_t* to, std::size_t fourth,
                     std::size_t fifth) {
    call_driver(add_dependencies, graph, from, to, runtime_major() > 12 ? fifth : fourth);
}

TEXSCOPE_CALL(cudaGraphAddKernelNode, cudaGraphNode_t* node, cudaGraph_t graph,
              const cudaGraphNode_t* after, std::size_t count, const cudaKernelNodeParams* given) {
    const CUDA_KERNEL_NODE_PARAMS kernel = driver_kernel(given);
    call_driver(cuGraphAddKernelNode, node, graph, after, count, &kernel);
}

TEXSCOPE_CALL(cudaGraphKernelNodeSetParams, cudaGraphNode_t node,
              const cudaKernelNodeParams* given) {
    const CUDA_KERNEL_NODE_PARAMS kernel = driver_kernel(given);
    call_driver(cuGraphKernelNodeSetParams, node, &kernel);
}

TEXSCOPE_CALL(cudaGraphExecKernelNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
              const cudaKernelNodeParams* given) {
    const CUDA_KERNEL_NODE_PARAMS kernel = driver_kernel(given);
    call_driver(cuGraphExecKernelNodeSetParams, executable, node, &kernel);
}

TEXSCOPE_CALL(cudaGraphAddMemcpyNode, cudaGraphNode_t* node, cudaGraph_t graph,
              const cudaGraphNode_t* after, std::size_t count, const cudaMemcpy3DParms* given) {
    const CUDA_MEMCPY3D copy = driver_copy(out(given));
    call_driver(cuGraphAddMemcpyNode, node, graph, after, count, &copy, own_context());
}

TEXSCOPE_CALL(cudaGraphAddMemcpyNode1D, cudaGraphNode_t* node, cudaGraph_t graph,
              const cudaGraphNode_t* after, std::size_t count, void* to, const void* from,
              std::size_t bytes, cudaMemcpyKind kind) {
    const CUDA_MEMCPY3D copy = driver_copy(to, from, bytes, kind);
    call_driver(cuGraphAddMemcpyNode, node, graph, after, count, &copy, own_context());
}

TEXSCOPE_CALL(cudaGraphAddMemsetNode, cudaGraphNode_t* node, cudaGraph_t graph,
              const cudaGraphNode_t* after, std::size_t count, const cudaMemsetParams* fill) {
    call_driver(cuGraphAddMemsetNode, node, graph, after, count, fill, own_context());
}

TEXSCOPE_SAME_AS(cudaGraphicsGLRegisterImage, cuGraphicsGLRegisterImage)
TEXSCOPE_SAME_AS(cudaGraphicsGLRegisterBuffer, cuGraphicsGLRegisterBuffer)
TEXSCOPE_SAME_AS(cudaGLGetDevices, cuGLGetDevices_v2)
TEXSCOPE_SAME_AS(cudaGraphicsUnregisterResource, cuGraphicsUnregisterResource)
TEXSCOPE_SAME_AS(cudaGraphicsResourceSetMapFlags, cuGraphicsResourceSetMapFlags)
TEXSCOPE_SAME_AS(cudaGraphicsMapResources, cuGraphicsMapResources)
TEXSCOPE_SAME_AS(cudaGraphicsUnmapResources, cuGraphicsUnmapResources)
TEXSCOPE_SAME_AS(cudaGraphicsResourceGetMappedPointer, cuGraphicsResourceGetMappedPointer)
TEXSCOPE_SAME_AS(cudaGraphicsResourceGetMappedMipmappedArray,
                 cuGraphicsResourceGetMappedMipmappedArray)
TEXSCOPE_SAME_AS(cudaGraphicsSubResourceGetMappedArray, cuGraphicsSubResourceGetMappedArray)

}  // namespace texscope::runtime
