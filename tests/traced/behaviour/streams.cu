// Concurrency that a recorder could break by synchronizing.
#include <thread>

#include "../support/cases.h"
#include "../support/counter.h"

// Gives up after about 20 s, so that a recorder that waits for it fails instead of hanging.
__global__ void await_flag(const volatile int* flag, cudaSurfaceObject_t seen) {
    for (const long long start = clock64(); !*flag && clock64() - start < 40'000'000'000;) {
    }
    surf2Dwrite(*flag ? 100.0f : -100.0f, seen, 0, 0);
}

cudaStream_t independent_stream() {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

int run_threads() {
    float sums[4];
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; ++i) {
        threads.emplace_back([i, &sums] {
            const Counter counter;
            cudaStream_t stream = independent_stream();
            for (int launch = 0; launch < 20; ++launch) counter.increase(i + 1, stream);
            sums[i] = counter.sum(stream);
            cudaStreamDestroy(stream);
        });
    }
    for (auto& thread : threads) thread.join();
    for (float sum : sums) std::printf("sum %g\n", sum);
    return exit_status();
}

// In global mode, a synchronizing call on any thread would spoil the capture.
int capture_graph() {
    const Counter captured, bystander;
    cudaStream_t capturing = independent_stream(), other = independent_stream();
    bystander.increase(1, other);
    cudaStreamSynchronize(other);

    cudaStreamBeginCapture(capturing, cudaStreamCaptureModeGlobal);
    captured.increase(1, capturing);
    std::thread([&] { bystander.increase(5, other); }).join();
    captured.increase(2, capturing);
    cudaGraph_t graph = nullptr;
    std::printf("capture: %s\n", cudaGetErrorName(cudaStreamEndCapture(capturing, &graph)));

    cudaGraphExec_t executable = nullptr;
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    for (int launch = 0; launch < 3; ++launch) cudaGraphLaunch(executable, capturing);
    std::printf("sum %g\n", captured.sum(capturing));
    std::printf("sum %g\n", bystander.sum(other));
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(other);
    cudaStreamDestroy(capturing);
    return exit_status();
}

// The kernel cannot end before its launch has returned to the program.
int release_spinning_kernel() {
    int* flag = nullptr;
    cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped);
    *flag = 0;
    cudaArray_t array = counting_array();
    const cudaSurfaceObject_t surface = make_surface(array);
    await_flag<<<1, 1>>>(flag, surface);
    *static_cast<volatile int*>(flag) = 1;
    float seen = 0;
    cudaMemcpy2DFromArray(&seen, sizeof(seen), array, 0, 0, sizeof(seen), 1,
                          cudaMemcpyDeviceToHost);
    std::puts(seen > 0 ? "released" : "gave up");
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
    cudaFreeHost(flag);
    return exit_status();
}

int main(int argc, char** argv) {
    return run_case(
        argc, argv,
        {{"threads", run_threads}, {"graph", capture_graph}, {"spin", release_spinning_kernel}});
}
