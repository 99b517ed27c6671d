// The last error, and calls whose "errors" are answers.
#include "../support/cases.h"
#include "../support/counter.h"

__global__ void linger(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

void show(const char* when, cudaError_t error) {
    std::printf("%s: %s\n", when, cudaGetErrorName(error));
}

// Exits with 4, as a status of 0 would become 1 under the error finding.
int keep_last_error() {
    const Counter counter;
    counter.increase(1);
    show("after a launch", cudaPeekAtLastError());
    const auto format = cudaCreateChannelDesc<float>();
    cudaArray_t too_wide = nullptr;
    show("the failing call", cudaMallocArray(&too_wide, &format, 1 << 20, height));
    show("peeked", cudaPeekAtLastError());
    counter.increase(1);
    show("peeked after a launch", cudaPeekAtLastError());
    std::printf("sum %g\n", counter.sum());
    show("taken", cudaGetLastError());
    counter.increase(1);
    show("taken again", cudaGetLastError());
    return 4;
}

int poll_and_probe() {
    const Counter counter;
    cudaStream_t stream;
    cudaEvent_t done;
    cudaStreamCreate(&stream);
    cudaEventCreate(&done);
    counter.increase(1, stream);
    linger<<<1, 1, 0, stream>>>(20'000'000);
    cudaEventRecord(done, stream);
    while (cudaEventQuery(done) == cudaErrorNotReady) {
    }
    linger<<<1, 1, 0, stream>>>(20'000'000);
    while (cudaStreamQuery(stream) == cudaErrorNotReady) {
    }

    float on_host = 0, *on_device = zeroed_memory();
    for (const float* pointer : {&on_host, on_device}) {
        cudaPointerAttributes attributes{};
        show("probed", cudaPointerGetAttributes(&attributes, pointer));
        std::printf("memory type %d\n", attributes.type);
    }
    std::printf("sum %g\n", counter.sum(stream));
    cudaFree(on_device);
    cudaEventDestroy(done);
    cudaStreamDestroy(stream);
    return exit_status();
}

__global__ void speak() { printf("from the kernel\n"); }

// The recorder's wait and snapshot must not flush a kernel's output. A further launch may, so there
// is none before the host's line.
int print_in_order() {
    const Counter counter;
    counter.increase(1);
    speak<<<1, 1>>>();
    std::puts("from the host");
    return exit_status();
}

int main(int argc, char** argv) {
    return run_case(
        argc, argv,
        {{"last-error", keep_last_error}, {"poll", poll_and_probe}, {"printf", print_in_order}});
}
