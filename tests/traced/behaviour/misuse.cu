// What calls return when they are misused, and what they leave behind. tests/hardware/misuse.txt is
// a GPU's output, which the CPU's must equal.
// needs: driver
#include <cuda.h>

#include <cassert>
#include <string>

#include "../support/arrays.h"

// The call, its result, and whether cudaGetLastError then says the same.
#define SHOW(...) show(#__VA_ARGS__, static_cast<int>(__VA_ARGS__))
#define VALUE(...) std::printf("%s = %g\n", #__VA_ARGS__, static_cast<double>(__VA_ARGS__))

void show(const char* call, int result) {
    std::printf("%s -> %d, last %d\n", call, result, static_cast<int>(cudaGetLastError()));
}

__constant__ float table[4];
__device__ int counter = 7;
__managed__ int managed = 5;

__global__ void add_one(float* values) { values[threadIdx.x] += 1; }
__global__ void __launch_bounds__(64) bounded() { counter += managed++; }
__global__ void with_shared(float* out) {
    extern __shared__ float tile[];
    tile[0] = 1;
    *out = tile[0];
}
__global__ void store_at(float* at) { *at = 1; }
__global__ void store_surface(cudaSurfaceObject_t surface, int x) {
    surf2Dwrite(1.0f, surface, x, 0);
}
__global__ void stop() { __trap(); }
__global__ void insist(int value) { assert(value == 0); }

constexpr auto to_device = cudaMemcpyHostToDevice;
constexpr auto to_host = cudaMemcpyDeviceToHost;
const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
float host[1024];

float first_of(const float* memory) {
    float value = -1;
    cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDefault);
    return value;
}

void devices() {
    int value = -1;
    SHOW(cudaSetDevice(99));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(9999), 0));
    SHOW(cudaGetDeviceCount(nullptr));
    cudaDeviceProp properties{};
    SHOW(cudaGetDeviceProperties(&properties, 99));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    VALUE(properties.maxTexture2D[0] + properties.maxTexture3D[2] + properties.maxTexture1D);
    VALUE(properties.textureAlignment + properties.texturePitchAlignment + properties.warpSize);
    VALUE(properties.sharedMemPerBlock + properties.totalConstMem + properties.maxThreadsDim[2]);
    size_t limit = 0;
    SHOW(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    VALUE(limit);
    SHOW(cudaDeviceGetLimit(&limit, static_cast<cudaLimit>(99)));
    for (const int error : {0, 1, 2, 9, 26, 400, 700, 716, 12345})
        std::puts(cudaGetErrorName(cudaError_t(error)));
}

void memory() {
    float* made = host;
    size_t pitch = 0;
    SHOW(cudaMalloc(&made, 0));
    VALUE(made == nullptr);
    SHOW(cudaMalloc(&made, size_t{1} << 50));
    SHOW(cudaMalloc(static_cast<void**>(nullptr), 4));
    SHOW(cudaMallocManaged(&made, 0));
    SHOW(cudaMallocHost(&made, 0));
    for (const size_t bytes : {1, 512, 513}) {
        SHOW(cudaMallocPitch(&made, &pitch, bytes, 3));
        VALUE(pitch);
    }
    SHOW(cudaMallocPitch(&made, &pitch, 0, 3));
    float* const values = zeroed_memory();
    VALUE(reinterpret_cast<size_t>(values) % 256);
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(host));
    SHOW(cudaFree(values + 1));
    SHOW(cudaFreeHost(values));
    SHOW(cudaFreeHost(host));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostGetDevicePointer(&made, host, 0));
    SHOW(cudaHostRegister(host, sizeof host, 0));
    SHOW(cudaHostRegister(host, sizeof host, 0));
    SHOW(cudaHostUnregister(host));
    float* pinned = nullptr;
    cudaMallocHost(&pinned, 16);
    cudaMallocManaged(&made, 16);
    for (float* pointer : {host, values + 1, pinned, made}) {
        cudaPointerAttributes attributes{};
        SHOW(cudaPointerGetAttributes(&attributes, pointer));
        VALUE(attributes.type * 100 + (attributes.devicePointer == pointer) * 10 +
              (attributes.hostPointer == pointer));
    }
    SHOW(cudaFree(pinned));
    SHOW(cudaFree(values));
    SHOW(cudaFree(values));
}

void copies() {
    float* const values = zeroed_memory();
    SHOW(cudaMemcpy(values, host, 0, to_device));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, to_device));
    SHOW(cudaMemcpy(nullptr, host, 4, to_device));
    SHOW(cudaMemcpy(values, nullptr, 4, to_device));
    SHOW(cudaMemcpy(values, host, 129, to_device));
    SHOW(cudaMemcpy(host, values + 1, 128, to_host));
    SHOW(cudaMemcpy(values, host, 4, to_host));
    SHOW(cudaMemcpy(host, values, 4, to_device));
    SHOW(cudaMemcpy(host, host + 1, 4, to_device));
    SHOW(cudaMemcpy(values, host, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(values, host, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(values, values + 1, 4, to_device));
    SHOW(cudaMemcpy(values, host, 4, static_cast<cudaMemcpyKind>(9)));
    SHOW(cudaMemset(values, 0, 129));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset2D(values, 8, 0, 16, 2));
    SHOW(cudaMemset2D(values, 64, 0, 16, 3));
    SHOW(cudaMemcpy2D(values, 8, host, 16, 16, 2, to_device));
    SHOW(cudaMemcpy2D(values, 16, host, 8, 16, 2, to_device));
    SHOW(cudaMemcpy2D(values, 8, host, 8, 16, 1, to_device));
    SHOW(cudaMemcpy2D(values, 16, host, 0, 16, 1, to_device));
    SHOW(cudaMemcpy2D(values, 64, host, 16, 16, 3, to_device));
    SHOW(cudaMemcpy2D(values, 112, host, 16, 16, 2, to_device));
    SHOW(cudaMemcpyToSymbol(table, host, 17));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 16));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, to_host));
    SHOW(cudaMemcpyToSymbol(host, host, 4));
    SHOW(cudaMemcpyToSymbol("table", host, 4));
    size_t bytes = 0;
    SHOW(cudaGetSymbolSize(&bytes, table));
    VALUE(bytes);
}

void arrays() {
    cudaArray_t array = nullptr;
    const auto make = [&](size_t x, size_t y, size_t z, unsigned flags = 0) {
        return cudaMalloc3DArray(&array, &floats, {x, y, z}, flags);
    };
    const auto with = [&](int x, int y, int z, int w, int kind) {
        const cudaChannelFormatDesc format{x, y, z, w, cudaChannelFormatKind(kind)};
        return cudaMallocArray(&array, &format, 4, 4);
    };
    SHOW(with(32, 32, 32, 0, 2));
    SHOW(with(8, 0, 0, 0, 2));
    SHOW(with(64, 0, 0, 0, 1));
    SHOW(with(8, 16, 0, 0, 1));
    SHOW(with(0, 0, 0, 0, 1));
    SHOW(with(32, 0, 0, 0, 3));
    SHOW(make(0, 0, 0));
    SHOW(make(131073, 0, 0));
    SHOW(make(4, 65537, 0));
    SHOW(make(4, 4, 16385));
    SHOW(make(4, 0, 4));
    SHOW(make(4, 4, 0, cudaArrayLayered));
    SHOW(make(4, 4, 2049, cudaArrayLayered));
    SHOW(make(4, 5, 6, cudaArrayCubemap));
    SHOW(make(4, 4, 12, cudaArrayCubemap));
    SHOW(make(4, 4, 7, cudaArrayCubemap | cudaArrayLayered));
    SHOW(make(4, 4, 4, cudaArrayTextureGather));
    SHOW(make(4, 4, 0, 1 << 20));
    SHOW(cudaMallocArray(&array, &floats, 4, 4, cudaArrayLayered));
    SHOW(cudaFreeArray(nullptr));
    cudaMipmappedArray_t levels = nullptr;
    for (const unsigned asked : {0, 99}) {
        SHOW(cudaMallocMipmappedArray(&levels, &floats, {8, 4, 0}, asked));
        for (const unsigned level : {0, 1, 3, 4})
            SHOW(cudaGetMipmappedArrayLevel(&array, levels, level));
    }
    cudaExtent size{};
    SHOW(cudaArrayGetInfo(nullptr, &size, nullptr, array));
    VALUE(size.width * 100 + size.height * 10 + size.depth);

    array = counting_array();
    SHOW(cudaMemcpy(array, host, 4, to_device));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 64, 36, 1, to_device));
    SHOW(cudaMemcpy2DToArray(array, 4, 0, host, 64, 32, 1, to_device));
    SHOW(cudaMemcpy2DToArray(array, 0, 1, host, 32, 32, 4, to_device));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 8, 32, 4, to_device));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 32, 3, 4, to_device));
    SHOW(cudaMemcpy2DToArray(array, 2, 0, host, 32, 4, 4, to_device));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 32, 32, 0, to_device));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 32, 32, 4, to_host));
    SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, host, 32, 32, 4, to_device));
    SHOW(cudaMemcpy2DFromArray(host, 32, array, 0, 0, 32, 5, to_host));
    const auto copy_3d = [&](cudaExtent extent, size_t pitch, size_t rows, bool both = false) {
        cudaMemcpy3DParms copy{};
        copy.srcPtr = {host, pitch, 4, rows};
        copy.srcArray = both ? array : nullptr;
        copy.dstArray = array;
        copy.extent = extent;
        copy.kind = to_device;
        return cudaMemcpy3D(&copy);
    };
    make(4, 4, 4);
    SHOW(copy_3d({4, 4, 4}, 16, 4));
    SHOW(copy_3d({16, 4, 4}, 64, 4));
    SHOW(copy_3d({4, 4, 5}, 16, 4));
    SHOW(copy_3d({4, 4, 0}, 16, 4));
    SHOW(copy_3d({4, 4, 4}, 4, 4));
    SHOW(copy_3d({4, 4, 4}, 16, 2));
    SHOW(copy_3d({4, 4, 4}, 16, 4, true));
}

void objects() {
    cudaTextureObject_t object = 0;
    const auto make = [&](cudaResourceDesc resource, int filter = 0, int read_mode = 0,
                          int mip_filter = 0) {
        cudaTextureDesc sampler{};
        sampler.filterMode = cudaTextureFilterMode(filter);
        sampler.mipmapFilterMode = cudaTextureFilterMode(mip_filter);
        sampler.readMode = cudaTextureReadMode(read_mode);
        return cudaCreateTextureObject(&object, &resource, &sampler, nullptr);
    };
    float* const values = zeroed_memory(4096);
    const auto linear = [&](float* start, size_t bytes) {
        cudaResourceDesc resource{cudaResourceTypeLinear};
        resource.res.linear = {start, floats, bytes};
        return resource;
    };
    const auto pitched = [&](float* start, size_t columns, size_t rows, size_t pitch) {
        cudaResourceDesc resource{cudaResourceTypePitch2D};
        resource.res.pitch2D = {start, floats, columns, rows, pitch};
        return resource;
    };
    const cudaResourceDesc words = resource_of(counting_array<unsigned>());
    SHOW(make(words, 1));
    SHOW(make(words, 0, 1));
    SHOW(make(words, 0, 0, 1));
    SHOW(make(resource_of(counting_array()), 0, 1));
    SHOW(make(resource_of(counting_array()), 7));
    SHOW(make(resource_of(nullptr)));
    SHOW(make({cudaResourceType(9)}));
    SHOW(make(linear(values, 64), 1));
    SHOW(make(linear(values + 1, 64)));
    SHOW(make(linear(values + 8, 64)));
    SHOW(make(linear(values, 0)));
    SHOW(make(linear(values, 1 << 20)));
    SHOW(make(linear(nullptr, 64)));
    SHOW(make(pitched(values, 4, 4, 16)));
    SHOW(make(pitched(values, 4, 4, 32)));
    SHOW(make(pitched(values, 16, 4, 32)));
    SHOW(make(pitched(values + 8, 4, 4, 32)));
    SHOW(make(pitched(values, 4, 0, 32)));
    SHOW(cudaCreateTextureObject(&object, &words, nullptr, nullptr));
    const cudaResourceDesc line = linear(values, 64);
    SHOW(cudaCreateSurfaceObject(&object, &line));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaDestroyTextureObject(4321));
    SHOW(cudaDestroySurfaceObject(0));
    SHOW(cudaDestroySurfaceObject(4321));
    object = make_texture(resource_of(counting_array()));
    cudaTextureDesc sampler{};
    SHOW(cudaGetTextureObjectTextureDesc(&sampler, object));
    VALUE(sampler.addressMode[1] * 10 + sampler.readMode);
    SHOW(cudaDestroyTextureObject(object));
    SHOW(cudaDestroyTextureObject(object));
}

void launches() {
    float* const values = zeroed_memory(2048);
    const auto launch = [&](dim3 grid, dim3 block) {
        return add_one<<<grid, block>>>(values), cudaPeekAtLastError();
    };
    SHOW(launch(0, 1));
    SHOW(launch(1, 0));
    SHOW(launch(1, 1025));
    SHOW(launch(1, {1, 1, 65}));
    SHOW(launch(1, {64, 32}));
    SHOW(launch({1, 65536}, 1));
    SHOW(bounded<<<1, 65>>>(), cudaPeekAtLastError());
    SHOW(bounded<<<1, 1>>>(), cudaDeviceSynchronize());
    int count = 0;
    cudaMemcpyFromSymbol(&count, counter, sizeof count);
    VALUE(count * 100 + managed);
    SHOW(with_shared<<<1, 1, 49153>>>(values), cudaPeekAtLastError());
    SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 16));
    SHOW(with_shared<<<1, 1, 49153>>>(values), cudaPeekAtLastError());
    SHOW(cudaLaunchKernel(static_cast<const void*>(host), 1, 1, nullptr, 0, nullptr));
    cudaFuncAttributes attributes{};
    SHOW(cudaFuncGetAttributes(&attributes, bounded));
    VALUE(attributes.maxThreadsPerBlock);
}

void streams() {
    cudaEvent_t start = nullptr, end = nullptr, untimed = nullptr;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    float milliseconds = 0;
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaEventElapsedTime(&milliseconds, start, end));
    cudaEventRecord(start);
    cudaEventRecord(untimed);
    cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventCreateWithFlags(&end, 99));
    SHOW(cudaStreamDestroy(nullptr));

    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    float* const values = zeroed_memory();
    SHOW(cudaStreamCreateWithFlags(&stream, 99));
    cudaStreamCreate(&stream);
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    const auto in_capture = [&](auto call) {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        add_one<<<1, 1, 0, stream>>>(values);
        const int result = call();
        std::printf("ends with %d after ", cudaStreamEndCapture(stream, &graph));
        return result;
    };
    float* made = nullptr;
    SHOW(in_capture([&] { return cudaStreamSynchronize(stream); }));
    SHOW(in_capture([&] { return cudaDeviceSynchronize(); }));
    SHOW(in_capture([&] { return cudaMalloc(&made, 4); }));
    SHOW(in_capture([&] { return cudaMemcpy(host, values, 4, to_host); }));
    SHOW(in_capture([&] { return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); }));
    SHOW(in_capture([&] { return cudaMemsetAsync(values + 1, 0, 4, stream); }));
    VALUE(first_of(values));
    size_t nodes = 0;
    SHOW(cudaGraphGetNodes(graph, nullptr, &nodes));
    VALUE(nodes);
    cudaGraphExec_t executable = nullptr;
    SHOW(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    SHOW(cudaGraphDestroy(graph));
    SHOW(cudaGraphLaunch(executable, stream));
    VALUE(first_of(values));
    SHOW(cudaGraphLaunch(nullptr, stream));
}

void driver() {
    CUdeviceptr address = 0;
    CUdevice device = 0;
    SHOW(cuDeviceGet(&device, 0));
    SHOW(cuInit(1));
    SHOW(cuInit(0));
    SHOW(cuDeviceGet(&device, 99));
    SHOW(cuMemAlloc(&address, 4));
    cudaFree(nullptr);
    SHOW(cuMemAlloc(&address, 0));
    size_t pitch = 0;
    SHOW(cuMemAllocPitch(&address, &pitch, 4, 4, 3));
    SHOW(cuMemGetAddressRange(&address, &pitch, 4096));
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    SHOW(cuModuleLoad(&module, "no-such-file"));
    SHOW(cuModuleLoadData(&module, "neither PTX nor a binary"));
    SHOW(cuModuleLoadData(&module, ".version 8.0\n.target sm_75\n.address_size 64\n.entry k( {"));
    SHOW(cuModuleLoadData(
        &module,
        ".version 8.0\n.target sm_75\n.address_size 64\n.entry k(.param .u32 a) { ret; }"));
    SHOW(cuModuleGetFunction(&function, module, "other"));
    SHOW(cuModuleGetGlobal(&address, nullptr, module, "other"));
    SHOW(cuModuleGetFunction(&function, module, "k"));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    const char* text = nullptr;
    SHOW(cuGetErrorName(CUresult(12345), &text));
    SHOW(cuGetErrorName(CUDA_ERROR_INVALID_PTX, &text));
    std::puts(text);
}

// Each of these ends CUDA for the process.
void fault(const std::string& kind) {
    float* const values = zeroed_memory();
    const cudaSurfaceObject_t surface = make_surface(counting_array());
    if (kind == "pointer") store_at<<<1, 1>>>(nullptr);
    if (kind == "misaligned")
        store_at<<<1, 1>>>(reinterpret_cast<float*>(reinterpret_cast<char*>(values) + 1));
    if (kind == "surface") store_surface<<<1, 1>>>(surface, 400);
    if (kind == "surface-misaligned") store_surface<<<1, 1>>>(surface, 1);
    if (kind == "trap") stop<<<1, 1>>>();
    if (kind == "assert") insist<<<1, 1>>>(1);
    float* made = nullptr;
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&made, 4));
    SHOW(cudaFree(values));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&made, 4));
}

int main(int argc, char** argv) {
    if (argc > 1) return fault(argv[1]), 0;
    for (void (*group)() : {driver, devices, memory, copies, arrays, objects, launches, streams})
        group();
}
