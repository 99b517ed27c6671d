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

int main(int argc, char** argv) {
    return run_case(
        argc, argv,
        {{"reset", reset_device}, {"managed", use_managed}, {"async", allocate_in_stream}});
}
