// The calls whose parameters or structs differ between the runtimes of CUDA 11, 12 and 13.
#include <algorithm>

#include "../support/mistakes.h"

#define EXPECT(condition) \
    if (!(condition)) std::printf("line %d: not %s\n", __LINE__, #condition)

/// A struct for the runtime to fill, and bytes after it that it must leave alone.
template <class Struct>
struct Guarded {
    Struct value;
    unsigned char guard[512];

    Guarded() { std::memset(this, 0x5a, sizeof *this); }
    ~Guarded() { EXPECT(std::count(guard, guard + sizeof guard, 0x5a) == sizeof guard); }
};

__global__ void add(float* values, float amount) { values[texel_index()] += amount; }

int attribute(cudaDeviceAttr which) {
    int value = -1;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

int main() {
    int version = 0;
    cudaRuntimeGetVersion(&version);
    EXPECT(version / 1000 == CUDART_VERSION / 1000);
    Guarded<cudaDeviceProp> device;
    cudaGetDeviceProperties(&device.value, 0);
    EXPECT(device.value.maxGridSize[2] == attribute(cudaDevAttrMaxGridDimZ));
    EXPECT(device.value.major == attribute(cudaDevAttrComputeCapabilityMajor));
    EXPECT(device.value.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount));
    EXPECT(device.value.maxTexture3D[2] == attribute(cudaDevAttrMaxTexture3DDepth));
    EXPECT(device.value.maxSurfaceCubemapLayered[1] ==
           attribute(cudaDevAttrMaxSurfaceCubemapLayeredLayers));
    EXPECT(device.value.l2CacheSize == attribute(cudaDevAttrL2CacheSize));
    EXPECT(int(device.value.sharedMemPerBlockOptin) ==
           attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    EXPECT(device.value.maxBlocksPerMultiProcessor ==
           attribute(cudaDevAttrMaxBlocksPerMultiprocessor));
#if CUDART_VERSION >= 12000
    EXPECT(device.value.memoryPoolsSupported == attribute(cudaDevAttrMemoryPoolsSupported));
#endif

    float* const values = counting_memory();
    Guarded<cudaFuncAttributes> kernel;
    cudaFuncGetAttributes(&kernel.value, add);
    EXPECT(kernel.value.maxThreadsPerBlock == 1024);
    Guarded<cudaPointerAttributes> pointer;
    cudaPointerGetAttributes(&pointer.value, values);
    EXPECT(pointer.value.devicePointer == values);
    const cudaArray_t array = counting_array();
    const cudaTextureObject_t texture = make_texture(resource_of(array));
    Guarded<cudaResourceDesc> resource;
    cudaGetTextureObjectResourceDesc(&resource.value, texture);
    EXPECT(resource.value.res.array.array == array);
    Guarded<cudaTextureDesc> sampler;
    cudaGetTextureObjectTextureDesc(&sampler.value, texture);
    EXPECT(sampler.value.addressMode[0] == cudaAddressModeClamp);

    cudaGraph_t graph = nullptr;
    cudaGraphNode_t nodes[2] = {};
    cudaGraphExec_t executable = nullptr;
    float amount = 0.5f;
    void* arguments[] = {const_cast<float**>(&values), &amount};
    const cudaKernelNodeParams step{reinterpret_cast<void*>(add), 1, all_texels, 0, arguments};
    cudaGraphCreate(&graph, 0);
    for (cudaGraphNode_t& node : nodes) cudaGraphAddKernelNode(&node, graph, nullptr, 0, &step);
#if CUDART_VERSION >= 13000
    cudaGraphAddDependencies(graph, nodes, nodes + 1, nullptr, 1);
#else
    cudaGraphAddDependencies(graph, nodes, nodes + 1, 1);
#endif
    cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
    cudaGraphNode_t blamed = nullptr;
    cudaGraphExecUpdateResult outcome = cudaGraphExecUpdateError;
    cudaGraphExecUpdate(executable, graph, &blamed, &outcome);
    EXPECT(outcome == cudaGraphExecUpdateSuccess);
    cudaGraphLaunch(executable, nullptr);
    float first = 0;
    cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
    EXPECT(first == 2);
    return exit_status();
}
