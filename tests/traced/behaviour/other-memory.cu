// Memory that kernels reach, though no cudaMalloc of this process made it.
// needs: driver
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/cases.h"
#include "../support/counter.h"

constexpr size_t bytes = row_bytes * height;

__global__ void double_values(float* values) { values[threadIdx.x] *= 2; }

void count_and_double(void* memory) {
    auto values = counting();
    cudaMemcpy(memory, values.data(), bytes, cudaMemcpyDefault);
    double_values<<<1, width * height>>>(static_cast<float*>(memory));
    cudaDeviceSynchronize();
    cudaMemcpy(values.data(), memory, bytes, cudaMemcpyDefault);
    std::printf("sum %g\n", std::accumulate(values.begin(), values.end(), 0.0f));
}

// The recorder reads what is behind a live texture at each launch, so it must learn of the release.
template <class Release>
int use_and_release(void* memory, Release release) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {memory, cudaCreateChannelDesc<float>(), bytes};
    const cudaTextureObject_t texture = make_texture(resource);
    count_and_double(memory);
    release();
    Counter().increase(1);
    cudaDestroyTextureObject(texture);
    return exit_status();
}

int use_pinned() {
    void* memory = nullptr;
    cudaMallocHost(&memory, bytes);
    return use_and_release(memory, [=] { cudaFreeHost(memory); });
}

int use_driver_pinned() {
    cudaFree(nullptr);
    void* memory = nullptr;
    cuMemAllocHost(&memory, bytes);
    return use_and_release(memory, [=] { cuMemFreeHost(memory); });
}

int use_registered() {
    void* host = std::aligned_alloc(4096, 1 << 20);
    cudaHostRegister(host, 1 << 20, cudaHostRegisterDefault);
    void* memory = nullptr;
    cudaHostGetDevicePointer(&memory, host, 0);
    return use_and_release(memory, [=] {
        cudaHostUnregister(host);
        std::free(host);
    });
}

int use_imported() {
    int handles[2];
    if (pipe(handles) != 0) return 2;
    cudaIpcMemHandle_t handle;
    void* memory = nullptr;
    if (fork() == 0) {
        if (read(handles[0], &handle, sizeof handle) != sizeof handle) return 2;
        cudaIpcOpenMemHandle(&memory, handle, cudaIpcMemLazyEnablePeerAccess);
        return use_and_release(memory, [=] { cudaIpcCloseMemHandle(memory); });
    }
    cudaMalloc(&memory, bytes);
    cudaIpcGetMemHandle(&handle, memory);
    int status = 2;
    if (write(handles[1], &handle, sizeof handle) == sizeof handle) wait(&status);
    cudaFree(memory);
    return status != 0;
}

// Two pieces, with the values across their seam, and one call to unmap both.
int use_pieces() {
    cudaFree(nullptr);
    CUmemAllocationProp kind{};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    size_t piece = 0;
    cuMemGetAllocationGranularity(&piece, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    CUdeviceptr start = 0;
    cuMemAddressReserve(&start, 2 * piece, 0, 0, 0);
    for (const size_t offset : {size_t{0}, piece}) {
        CUmemGenericAllocationHandle allocation = 0;
        cuMemCreate(&allocation, piece, &kind, 0);
        cuMemMap(start + offset, piece, 0, allocation, 0);
        cuMemRelease(allocation);
    }
    const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    cuMemSetAccess(start, 2 * piece, &access, 1);
    count_and_double(reinterpret_cast<void*>(start + piece - bytes / 2));
    cuMemUnmap(start, 2 * piece);
    cuMemAddressFree(start, 2 * piece);
    return exit_status();
}

int main(int argc, char** argv) {
    return run_case(argc, argv,
                    {{"pinned", use_pinned},
                     {"driver-pinned", use_driver_pinned},
                     {"registered", use_registered},
                     {"imported", use_imported},
                     {"pieces", use_pieces}});
}
