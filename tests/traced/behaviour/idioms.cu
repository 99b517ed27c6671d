// Correct kernels that look like mistakes, or that checks could change the result of.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include "../support/cases.h"
#include "../support/mistakes.h"

constexpr int count = 1024;

__global__ void shuffle_sums(float* out, const float* in) {
    __shared__ float partial[8];
    float sum = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 8) atomicAdd(out, partial[threadIdx.x]);
}

__global__ void histogram(int* bins, int* any_large, const int* in) {
    __shared__ int own[16];
    if (threadIdx.x < 16) own[threadIdx.x] = 0;
    __syncthreads();
    const int value = in[blockIdx.x * blockDim.x + threadIdx.x];
    atomicAdd(own + value % 16, 1);
    if (value > 100) *any_large = 1;
    __syncthreads();
    if (threadIdx.x < 16) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}

__global__ void tree_sum(float* data) {
    extern __shared__ float tile[];
    tile[threadIdx.x] = data[threadIdx.x];
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) tile[threadIdx.x] += tile[threadIdx.x + half];
    }
    if (threadIdx.x == 0) data[0] = tile[0];
}

__global__ void copy_words(uint4* out, const uint4* in) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
}

__global__ void reverse_across_blocks(float* data) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    const float value = data[count - 1 - grid.thread_rank()];
    grid.sync();
    data[grid.thread_rank()] = value;
}

__global__ void fill_strip(float* picture, int first_row) {
    picture[first_row * 32 + threadIdx.x] = threadIdx.x;
}

__global__ void shortest_paths(float* distances, int via) {
    float& direct = distances[blockIdx.x * 32 + threadIdx.x];
    direct = fminf(direct, distances[blockIdx.x * 32 + via] + distances[via * 32 + threadIdx.x]);
}

__global__ void sum_neighbours(float* out, const float* in, int size) {
    __shared__ float tile[64];
    if (threadIdx.x < size) tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    const float sum = *static_cast<volatile float*>(tile + threadIdx.x) * 2 + tile[threadIdx.x / 2];
    if (threadIdx.x < size) out[threadIdx.x] = sum;
}

__global__ void tag(float2* out, const float* in) {
    out[threadIdx.x] = {in[threadIdx.x] * 2, __int_as_float(static_cast<int>(threadIdx.x) - 1)};
}

int look_alikes() {
    float* before = zeroed_memory(128);
    float* strip = zeroed_memory(128);
    fill_strip<<<1, 128>>>(before, static_cast<int>(strip - before) / 32);
    print_memory("strip", strip, 128);
    float* distances = counting_memory(count);
    for (int via = 0; via < 3; ++via) shortest_paths<<<32, 32>>>(distances, via);
    print_memory("paths", distances, count);
    sum_neighbours<<<1, 64>>>(strip, distances, 50);
    tag<<<1, 32>>>(zeroed_memory<float2>(), distances);
    print_memory("sums", strip, 128);
    std::puts("done");
    return exit_status();
}

int races() {
    float* out = zeroed_memory(count);
    shuffle_sums<<<4, 256>>>(out, counting_memory(count));
    print_memory("shuffles", out, 1);
    int* bins = zeroed_memory<int>(17);
    histogram<<<4, 256>>>(bins, bins + 16, counting_memory<int>(count));
    print_memory("histogram", bins, 17);
    float* data = counting_memory(count);
    cudaFuncSetAttribute(tree_sum, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
    tree_sum<<<1, count, 60000>>>(data);
    void* arguments[] = {&data};
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(reverse_across_blocks), 4, 256, arguments);
    print_memory("tree", data, count);

    uint4* rows[2];
    size_t pitch = 0;
    for (uint4*& memory : rows) cudaMallocPitch(&memory, &pitch, row_bytes, height);
    cudaMemset2D(rows[0], pitch, 1, row_bytes, height);
    copy_words<<<height, pitch / sizeof(uint4)>>>(rows[1], rows[0]);
    print_memory("padding", rows[1], row_bytes / sizeof(uint4));
    std::puts("done");
    return exit_status();
}

// The compiler chooses which products it fuses with sums, and checks must not change its choice.
__global__ void arithmetic(float* out, double* wide, __half* narrow, const float* in, float gain) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float a = in[i] * gain, b = in[(i + 7) % count] / 3, c = sqrtf(in[(i * 5) % count]);
    out[i] = a * b + b * c;
    out[count + i] = a * c - in[(i + 1) % count];
    float sum = a * a;
    for (int tap = 0; tap < 5; ++tap) sum = sum * 0.37f + in[(i + tap) % count] * c - b * gain;
    out[2 * count + i] = sum + __expf(-gain * c) * sinf(a) - powf(b, 0.3f) * a;
    wide[i] = double(a) * b - double(c) * c + log(double(b)) * gain;
    narrow[i] = __float2half(gain) * __float2half(c) + __float2half(b);
}

int rounding() {
    float* out = zeroed_memory(3 * count);
    double* wide = zeroed_memory<double>(count);
    __half* narrow = zeroed_memory<__half>(count);
    arithmetic<<<4, 256>>>(out, wide, narrow, counting_memory(count), 0.731f);
    for (int part = 0; part < 3; ++part) print_memory("floats", out + part * count, count);
    print_memory("doubles", wide, count);
    print_memory("halves", narrow, count);
    std::puts("done");
    return exit_status();
}

__constant__ int offsets[2];
static __device__ int launches = 10;
__device__ int* pointer_to_launches = &launches;
__managed__ int managed = 3;

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void keep_state(int* out, int* variable) {
    static int calls;
    int* heap = static_cast<int*>(malloc(2 * sizeof(int)));
    *heap = ++calls + fibonacci(offsets[1]);
    const int launched = ++*pointer_to_launches;
    *out = *static_cast<volatile int*>(heap) + offsets[0] + launched + managed++ + *variable;
    free(heap);
}

int variables() {
    int* out = zeroed_memory<int>(1);
    int* address = nullptr;
    cudaGetSymbolAddress(reinterpret_cast<void**>(&address), launches);
    for (int round = 1; round <= 3; ++round) {
        const int values[] = {100 * round, 5 + round};
        cudaMemcpyToSymbolAsync(offsets, values, sizeof values);
        keep_state<<<1, 1>>>(out, address);
        print_memory("state", out, 1);
    }
    print_memory("launches", address, 1);
    std::printf("managed %d\n", managed);
    return exit_status();
}

__global__ void add(float* data, float amount) { data[texel_index()] += amount; }

int updated_graph() {
    float* data = nullptr;
    float* copy = zeroed_memory();
    cudaMalloc(&data, row_bytes * height);
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(data, 0, row_bytes * height, stream);
    add<<<1, all_texels, 0, stream>>>(data, 1);
    cudaLaunchHostFunc(
        stream, [](void*) { std::puts("host node"); }, nullptr);
    cudaMemcpyAsync(copy, data, row_bytes * height, cudaMemcpyDefault, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphExec_t executable = nullptr;
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    const auto launch = [&] {
        cudaGraphLaunch(executable, stream);
        cudaStreamSynchronize(stream);
        print_memory("graph", copy);
    };
    launch();

    cudaGraphNode_t nodes[4];
    size_t node_count = 4;
    cudaGraphGetNodes(graph, nodes, &node_count);
    float amount = 2;
    void* arguments[] = {&data, &amount};
    const cudaKernelNodeParams changed{reinterpret_cast<void*>(add), 1, all_texels, 0, arguments};
    cudaGraphExecKernelNodeSetParams(executable, nodes[1], &changed);
    launch();
    cudaGraphNodeSetEnabled(executable, nodes[1], 0);
    launch();
    std::puts("done");
    return exit_status();
}

__device__ float twice(float value) { return 2 * value; }
__device__ float thrice(float value) { return 3 * value; }
__device__ float (*operations[])(float) = {twice, thrice};
__global__ void call_by_pointer(float* out) {
    out[texel_index()] = operations[threadIdx.x % 2](threadIdx.y);
}

int function_pointers() {
    float* out = nullptr;
    cudaMalloc(&out, row_bytes * height);
    call_by_pointer<<<1, all_texels>>>(out);
    add<<<1, all_texels>>>(out, 1);
    print_memory("called", out);
    std::puts("done");
    return exit_status();
}

int main(int argc, char** argv) {
    return run_case(argc, argv,
                    {{"races", races},
                     {"look-alikes", look_alikes},
                     {"rounding", rounding},
                     {"variables", variables},
                     {"graph", updated_graph},
                     {"function-pointers", function_pointers}});
}
