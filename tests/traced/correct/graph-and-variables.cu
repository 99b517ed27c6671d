// What a launch needs beside its arguments: variables, a graph's other nodes, and resource views.
#include "../support/arrays.h"

struct Material {
    cudaTextureObject_t texture;
    const float* offsets;
    float gain;
};
__constant__ Material material;
__constant__ float long_table[100];
__device__ float launches;

__global__ void count_launch() { launches += 1; }

__global__ void shade(float* out) {
    const int x = threadIdx.x, y = threadIdx.y;
    out[y * width + x] += material.gain * tex2D<float>(material.texture, x + 0.5f, y + 0.5f) +
                          material.offsets[x] + long_table[99] + launches;
}

__global__ void read_view(cudaTextureObject_t as_bytes, float* out) {
    const float4 bytes = tex2DLod<float4>(as_bytes, (threadIdx.x + 0.5f) / 4, 0.25f, 0);
    out[threadIdx.x] = rintf(255 * bytes.x) + 1000 * rintf(255 * bytes.z);
}

// Level 1 of an array of words, as bytes. The runtime normalizes them in any read mode.
cudaTextureObject_t make_view() {
    const auto format = cudaCreateChannelDesc<unsigned>();
    cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {width, height, 0}, 2);
    for (int level = 0; level < 2; ++level) {
        cudaArray_t array = nullptr;
        cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level);
        std::vector<unsigned> words = counting<unsigned>();
        for (unsigned& word : words) word += level << 16;
        cudaMemcpy2DToArray(array, 0, 0, words.data(), row_bytes, row_bytes >> level,
                            height >> level, cudaMemcpyHostToDevice);
    }
    cudaTextureDesc sampler = clamping_sampler();
    sampler.normalizedCoords = 1;
    const cudaResourceViewDesc view{cudaResViewFormatUnsignedChar4, width, height, 0, 1, 1};
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &sampler, &view);
    return texture;
}

int main() {
    float* const offsets = zeroed_memory(width);
    cudaMemcpy(offsets, counting().data(), row_bytes, cudaMemcpyHostToDevice);
    const Material chosen{make_texture(resource_of(counting_array())), offsets, 1000};
    cudaMemcpyToSymbol(material, &chosen, sizeof chosen);
    cudaMemcpyToSymbol(long_table, counting(100).data(), sizeof long_table);

    float* const out = zeroed_memory();
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(out, 0, row_bytes * height, stream);
    count_launch<<<1, 1, 0, stream>>>();
    shade<<<1, all_texels, 0, stream>>>(out);
    cudaGraph_t graph = nullptr;
    cudaStreamEndCapture(stream, &graph);
    cudaGraphExec_t executable = nullptr;
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    for (int round = 0; round < 2; ++round) cudaGraphLaunch(executable, stream);

    read_view<<<1, 4>>>(make_view(), zeroed_memory(4));
    return exit_status();
}
