// Mistakes with plain pointers, variables, shared memory and barriers.
#include "../support/mistakes.h"

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ float totals[width * height];

// clang-format off
__global__ void stray(float* out, const float* in, int by) {
    const float value = in[texel_index() - by];  // here: buffer-out-of-bounds
    out[texel_index() + by] = value;  // here: buffer-out-of-bounds
}

__device__ __noinline__ float at(const float* const* pictures, int index) {
    return pictures[0][index];  // here: buffer-out-of-bounds
}
__global__ void stray_from_memory(float* out, const float* const* pictures, int by) {
    out[texel_index()] = at(pictures, texel_index() + by);
}

__global__ void fill_rows(float* out, int stride) {
    out[threadIdx.y * stride + threadIdx.x] = 1;  // here: row-padding
}

__global__ void scatter(float* out, int divisor) {
    out[texel_index() / divisor] = texel_index();  // here: write-conflict
}

__global__ void swap_in_place(float* data, int by) {
    const float value = data[(blockIdx.x ^ by) * width + threadIdx.x];  // here: read-write-hazard
    data[blockIdx.x * width + threadIdx.x] = value + 1;
}

__global__ void accumulate(int* sums) {
    sums[texel_index()] += 1;  // here: uninitialized-read
}

__global__ void invert(double* out, double offset) {
    out[texel_index()] = 1 / (texel_index() + offset);  // here: non-finite-value
}

__global__ void bad_pointers(float* null, float* freed, float* host, float4* crooked) {
    null[texel_index()] = 1;  // here: pointer-invalid
    freed[texel_index()] = 2;  // here: pointer-invalid
    host[texel_index()] = 3;  // here: pointer-invalid
    if (threadIdx.y == 0) crooked[threadIdx.x] = {1, 2, 3, 4};  // here: misaligned-access
}

__global__ void index_variables(float* out, int by) {
    out[texel_index()] = weights[threadIdx.y + by];  // here: variable-out-of-bounds
    totals[texel_index() + by] = 5;  // here: variable-out-of-bounds
}

__global__ void overrun_tile(float* out, int by) {
    __shared__ float tile[width * height];
    tile[texel_index()] = 0;
    __syncthreads();
    out[texel_index()] = tile[texel_index() + by];  // here: shared-out-of-bounds
}

__global__ void reverse(float* out, bool waits) {
    __shared__ float tile[64];
    tile[threadIdx.x] = threadIdx.x;
    if (waits) __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];  // here: shared-race
}

__global__ void read_halo(int* out, int filled) {
    extern __shared__ int row[];
    for (int i = threadIdx.x; i < filled; i += blockDim.x) row[i] = i;
    __syncthreads();
    out[threadIdx.x] = row[threadIdx.x] & row[threadIdx.x + 1];  // here: uninitialized-read
}

__global__ void wait_in_a_branch(float* out, int threads) {
    __shared__ float tile[64];
    tile[threadIdx.x] = 1;
    if (threadIdx.x < threads) __syncthreads();  // here: barrier-skipped
    out[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x ^ (threads / 64)];
}

__global__ void sum_in_a_tree(float* out, bool waits_inside) {
    __shared__ float tile[64];
    tile[threadIdx.x] = 1;
    __syncthreads();
    if (waits_inside && threadIdx.x < 32) __syncthreads();  // here: barrier-skipped
    if (threadIdx.x == 0) *out = tile[1];
}

__global__ void fill_planes(float* out) {
    for (int plane = 0; plane < 2; ++plane) out[plane * 256 + threadIdx.x] = 8;  // here: buffer-out-of-bounds
}

__global__ void brighten(uchar4* pixels, int by) {
    const uchar4 old = pixels[threadIdx.x];
    pixels[threadIdx.x] = make_uchar4(old.x, old.y + by, old.z + by, 255);  // here: value-wraps
}

__global__ void in_a_graph(float* out, int by) {
    out[texel_index() + by] = 7;  // here: buffer-out-of-bounds
}

// More sites than ten bits can number, and values that differ in one bit.
__global__ void many_sites(int* out, int by) {
    __shared__ volatile int scratch[2200];
#pragma unroll
    for (int i = 0; i < 1100; ++i) scratch[i * 2 + threadIdx.x] = i;
    out[threadIdx.x / by] = threadIdx.x << 30;  // here: write-conflict
}
// clang-format on

template <typename T>
T* unset_memory(size_t count) {
    T* memory = nullptr;
    cudaMalloc(&memory, count * sizeof(T));
    return memory;
}

void run_graph(float* out, int by) {
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    in_a_graph<<<1, all_texels, 0, stream>>>(out, by);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(executable, stream);
}

int main(int argc, char** argv) {
    fixed = has_argument(argc, argv, "fixed");
    const int one = right_or(0, 1);
    float* out = zeroed_memory();
    const float* in = counting_memory();
    stray<<<1, all_texels>>>(out, in, one);
    print_memory("stray", out);
    auto* table = zeroed_memory<const float*>(1);
    cudaMemcpy(table, &in, sizeof in, cudaMemcpyHostToDevice);
    stray_from_memory<<<1, all_texels>>>(out, table, one);

    float* rows = nullptr;
    size_t pitch = 0;
    cudaMallocPitch(&rows, &pitch, row_bytes, height);
    fill_rows<<<1, all_texels>>>(rows, right_or<int>(pitch / sizeof(float), width));
    scatter<<<1, all_texels>>>(out, right_or(1, 2));
    swap_in_place<<<height, width>>>(out, one);
    print_memory("swap", out);

    int* sums = unset_memory<int>(width * height);
    cudaMemset(sums, 0, right_or<size_t>(width * height * sizeof(int), width * height));
    accumulate<<<1, all_texels>>>(sums);
    invert<<<1, all_texels>>>(zeroed_memory<double>(), right_or(1, 0));

    float* spare = zeroed_memory(width * height + 4);
    float* second = zeroed_memory();
    float* third = zeroed_memory();
    float* freed = zeroed_memory(1 << 20);
    if (!fixed) cudaFree(freed);
    float host[width * height];
    int reaches_host = 0;
    cudaDeviceGetAttribute(&reaches_host, cudaDevAttrPageableMemoryAccess, 0);
    bad_pointers<<<1, all_texels>>>(fixed ? second : nullptr, freed,
                                    fixed ? third : (reaches_host ? nullptr : host),
                                    reinterpret_cast<float4*>(spare + one));

    index_variables<<<1, all_texels>>>(out, one);
    print_memory("variables", out);
    overrun_tile<<<1, all_texels>>>(out, one);
    float* wide = zeroed_memory(64);
    reverse<<<1, 64>>>(wide, fixed);
    print_memory("reverse", wide, 64);
    read_halo<<<1, 32, 33 * sizeof(int)>>>(zeroed_memory<int>(), right_or(33, 32));
    wait_in_a_branch<<<1, 64>>>(wide, right_or(64, 32));
    sum_in_a_tree<<<1, 64>>>(wide, !fixed);
    float* planes = zeroed_memory(right_or(512, 128));
    zeroed_memory(512);
    fill_planes<<<1, 256>>>(planes);
    brighten<<<1, 8>>>(reinterpret_cast<uchar4*>(counting_memory<unsigned char>()),
                       right_or(60, 240));
    run_graph(out, one);
    print_memory("graph", out);
    many_sites<<<1, 2>>>(zeroed_memory<int>(), right_or(1, 2));
    return exit_status();
}
