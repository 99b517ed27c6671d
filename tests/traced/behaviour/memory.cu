// Memory whose life is not a plain cudaMalloc and cudaFree.
#include "../support/cases.h"
#include "../support/counter.h"

__global__ void double_values(float* values) { values[threadIdx.x] *= 2; }

// The reset ends the first array and its surface, and the second may get the same handles.
int reset_device() {
    add<<<1, all_texels>>>(make_surface(counting_array()), 1);
    std::printf("reset: %s\n", cudaGetErrorName(cudaDeviceReset()));
    const Counter counter;
    counter.increase(2);
    std::printf("sum %g\n", counter.sum());
    return exit_status();
}

int use_managed() {
    float* values = nullptr;
    cudaMallocManaged(&values, width * height * sizeof(float));
    std::iota(values, values + width * height, 1.0f);
    for (int launch = 0; launch < 2; ++launch) {
        double_values<<<1, width * height>>>(values);
        cudaDeviceSynchronize();
        std::printf("sum %g\n", std::accumulate(values, values + width * height, 0.0f));
    }
    cudaFree(values);
    return exit_status();
}

// The pool hands the same address out again.
int allocate_in_stream() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    auto values = counting();
    const size_t bytes = values.size() * sizeof(float);
    for (int round = 0; round < 2; ++round) {
        float* memory = nullptr;
        cudaMallocAsync(&memory, bytes, stream);
        cudaMemcpyAsync(memory, values.data(), bytes, cudaMemcpyHostToDevice, stream);
        double_values<<<1, width * height, 0, stream>>>(memory);
        cudaMemcpyAsync(values.data(), memory, bytes, cudaMemcpyDeviceToHost, stream);
        cudaFreeAsync(memory, stream);
        cudaStreamSynchronize(stream);
        std::printf("sum %g\n", std::accumulate(values.begin(), values.end(), 0.0f));
    }
    cudaStreamDestroy(stream);
    return exit_status();
}

constexpr int long_side = 2000;

__global__ void number_texels(cudaSurfaceObject_t flat, cudaSurfaceObject_t volume, int* memory) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    const int x = index % long_side * sizeof(int), row = index / long_side;
    surf2Dwrite(index, flat, x, row);
    surf3Dwrite(index, volume, x, row % 300, row / 300);
    memory[index] = index;
}

// Each is larger than the recorder reads in one piece.
int fill_large() {
    const auto format = cudaCreateChannelDesc<int>();
    cudaArray_t flat = nullptr, volume = nullptr;
    cudaMallocArray(&flat, &format, long_side, 1500, cudaArraySurfaceLoadStore);
    cudaMalloc3DArray(&volume, &format, {long_side, 300, 5}, cudaArraySurfaceLoadStore);
    number_texels<<<long_side * 1500 / 100, 100>>>(make_surface(flat), make_surface(volume),
                                                   zeroed_memory<int>(long_side * 1500));
    return exit_status();
}

int main(int argc, char** argv) {
    return run_case(argc, argv,
                    {{"reset", reset_device},
                     {"managed", use_managed},
                     {"async", allocate_in_stream},
                     {"large", fill_large}});
}
