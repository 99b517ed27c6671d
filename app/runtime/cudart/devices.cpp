// Devices, and errors.
#include "runtime/cudart/forward.h"
#include "runtime/driver/machine.h"
#include "runtime/error_texts.h"

namespace texscope::runtime {
namespace {

/// A fault outlasts a reset, as on a GPU.
std::atomic<bool> is_device_lost = false;

void start_driver() {
    static const CUresult result = cuInit(0);
    check(result);
}

void use_primary_context() {
    static CUcontext context = [] {
        CUcontext retained = nullptr;
        check(cuDevicePrimaryCtxRetain(&retained, 0));
        return retained;
    }();
    check(cuCtxSetCurrent(context));
}

/// The attributes of an array's elements follow each other.
template <class Field>
void ask_attribute(Field& field, int attribute) {
    if constexpr (std::is_array_v<Field>) {
        for (auto& element : field) ask_attribute(element, attribute++);
    } else {
        int value = 0;
        check(cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(attribute), 0));
        field = value;
    }
}

}  // namespace

void start() {
    start_driver();
    require(!is_device_lost, cudaErrorDevicesUnavailable);
    if (current_context_handle() == nullptr) use_primary_context();
}

TEXSCOPE_SAME_AS(cudaGetDeviceCount, cuDeviceGetCount)
TEXSCOPE_SAME_AS(cudaDeviceGetAttribute, cuDeviceGetAttribute)
TEXSCOPE_SAME_AS(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer)
TEXSCOPE_SAME_AS(cudaDeviceSynchronize, cuCtxSynchronize)
TEXSCOPE_SAME_AS(cudaDeviceGetLimit, cuCtxGetLimit)
TEXSCOPE_SAME_AS(cudaDeviceSetLimit, cuCtxSetLimit)
TEXSCOPE_SAME_AS(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig)
TEXSCOPE_SAME_AS(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange)
TEXSCOPE_SAME_AS(cudaGetDeviceFlags, cuCtxGetFlags)
TEXSCOPE_SAME_AS(cudaDriverGetVersion, cuDriverGetVersion)
TEXSCOPE_SAME_AS(cudaMemGetInfo, cuMemGetInfo)

TEXSCOPE_CALL(cudaRuntimeGetVersion, int* version) { out(version) = CUDART_VERSION; }
TEXSCOPE_CALL(cudaGetDevice, int* device) { out(device) = 0; }
TEXSCOPE_CALL(cudaChooseDevice, int* device, const cudaDeviceProp* /*wish*/) { out(device) = 0; }
TEXSCOPE_CALL(cudaSetDeviceFlags, unsigned flags) {
    call_driver(cuDevicePrimaryCtxSetFlags, 0, flags);
}

TEXSCOPE_CALL(cudaSetDevice, int device) {
    require(device == 0, cudaErrorInvalidDevice);
    start();
    use_primary_context();
}

TEXSCOPE_SYMBOL_CALL(set_gl_device, "cudaGLSetGLDevice", int device) {
    body_cudaSetDevice_call(device);
}
TEXSCOPE_SYMBOL_CALL(start_device, "cudaInitDevice", int device) {
    require(device == 0, cudaErrorInvalidDevice);
}
// No profiler can be listening.
TEXSCOPE_SYMBOL_CALL(start_profiler, "cudaProfilerStart", ) { start(); }
TEXSCOPE_SYMBOL_CALL(stop_profiler, "cudaProfilerStop", ) { start(); }

TEXSCOPE_CALL(cudaDeviceReset, ) {
    start_driver();
    check(cuDevicePrimaryCtxReset(0));
    forget_modules();
    is_device_lost = machine().fault != 0;
    last_runtime_error() = 0;
}

TEXSCOPE_CALL(cudaGetDeviceProperties, cudaDeviceProp* properties, int device) {
    cudaDeviceProp& all = out(properties) = {};
    start_driver();
    check(cuDeviceGetName(all.name, sizeof all.name, device));
    check(cuDeviceGetUuid(&all.uuid, device));
    check(cuDeviceTotalMem(&all.totalGlobalMem, device));
    ask_attribute(all.sharedMemPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    ask_attribute(all.regsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
    ask_attribute(all.warpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    ask_attribute(all.memPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
    ask_attribute(all.maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    ask_attribute(all.maxThreadsDim, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
    ask_attribute(all.maxGridSize, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
    ask_attribute(all.totalConstMem, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
    ask_attribute(all.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    ask_attribute(all.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    ask_attribute(all.textureAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
    ask_attribute(all.texturePitchAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT);
    ask_attribute(all.surfaceAlignment, CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT);
    ask_attribute(all.multiProcessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    ask_attribute(all.canMapHostMemory, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
    ask_attribute(all.asyncEngineCount, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
    ask_attribute(all.unifiedAddressing, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
    ask_attribute(all.memoryBusWidth, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    ask_attribute(all.l2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    ask_attribute(all.maxThreadsPerMultiProcessor,
                  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    ask_attribute(all.sharedMemPerMultiprocessor,
                  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    ask_attribute(all.regsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
    ask_attribute(all.managedMemory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
    ask_attribute(all.concurrentManagedAccess, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
    ask_attribute(all.cooperativeLaunch, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
    ask_attribute(all.sharedMemPerBlockOptin,
                  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    ask_attribute(all.maxBlocksPerMultiProcessor,
                  CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
    ask_attribute(all.hostRegisterSupported, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED);
    ask_attribute(all.memoryPoolsSupported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
    ask_attribute(all.maxTexture1D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH);
    ask_attribute(all.maxTexture1DMipmap, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH);
    ask_attribute(all.maxTexture2D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH);
    ask_attribute(all.maxTexture2DMipmap, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH);
    ask_attribute(all.maxTexture2DLinear, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH);
    ask_attribute(all.maxTexture2DGather, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH);
    ask_attribute(all.maxTexture3D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH);
    ask_attribute(all.maxTextureCubemap, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH);
    ask_attribute(all.maxTexture1DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH);
    ask_attribute(all.maxTexture2DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH);
    ask_attribute(all.maxTextureCubemapLayered,
                  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH);
    ask_attribute(all.maxSurface1D, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH);
    ask_attribute(all.maxSurface2D, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH);
    ask_attribute(all.maxSurface3D, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH);
    ask_attribute(all.maxSurface1DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH);
    ask_attribute(all.maxSurface2DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH);
    ask_attribute(all.maxSurfaceCubemap, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH);
    ask_attribute(all.maxSurfaceCubemapLayered,
                  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH);
#if CUDART_VERSION < 13000
    ask_attribute(all.clockRate, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    ask_attribute(all.memoryClockRate, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
#endif
}

TEXSCOPE_CALL(cudaPeekAtLastError, ) { check(last_runtime_error()); }
TEXSCOPE_CALL(cudaGetLastError, ) { check(std::exchange(last_runtime_error(), 0)); }

}  // namespace texscope::runtime

extern "C" [[gnu::visibility("default")]] const char* cudaGetErrorName(cudaError_t error) {
    const char* const name = texscope::runtime::runtime_error_name(error);
    return name != nullptr ? name : "unrecognized error code";
}

extern "C" [[gnu::visibility("default")]] const char* cudaGetErrorString(cudaError_t error) {
    const char* const text = texscope::runtime::error_in_words(error);
    return text != nullptr ? text : cudaGetErrorName(error);
}
