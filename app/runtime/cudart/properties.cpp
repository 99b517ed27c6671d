// cudaDeviceProp, which each major version lays out in its own way.
#include <cstring>

#include "runtime/cudart/forward.h"

namespace texscope::runtime {
namespace {

struct DeviceProperty {
    enum class Kind { plain, wide, before_13, since_12 };

    CUdevice_attribute attribute;
    /// The attributes of an array's elements follow each other.
    int count = 1;
    Kind kind = Kind::plain;
};

using Kind = DeviceProperty::Kind;

/// The members after totalGlobalMem, in their order. Those after the last are 0.
constexpr DeviceProperty device_properties[] = {
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
    {CU_DEVICE_ATTRIBUTE_WARP_SIZE},
    {CU_DEVICE_ATTRIBUTE_MAX_PITCH, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 3},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 3},
    {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1, Kind::before_13},
    {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 2},
    {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, 1, Kind::before_13},
    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
    {CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 1, Kind::before_13},
    {CU_DEVICE_ATTRIBUTE_INTEGRATED},
    {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 1, Kind::before_13},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, 1, Kind::before_13},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, 2},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH, 2},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH, 3},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH, 2},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, 3},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE, 3},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 2},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 3},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH, 2},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, 2},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, 3},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH, 2},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH, 3},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH, 2},
    {CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS},
    {CU_DEVICE_ATTRIBUTE_ECC_ENABLED},
    {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID},
    {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID},
    {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID},
    {CU_DEVICE_ATTRIBUTE_TCC_DRIVER},
    {CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT},
    {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING},
    {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1, Kind::before_13},
    {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
    {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
    {CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
    {CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED},
    {CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED},
    {CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
    {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY},
    {CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD},
    {CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID},
    {CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED},
    {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 1, Kind::before_13},
    {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS},
    {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED},
    {CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM},
    {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH},
    {CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH, 1, Kind::before_13},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES},
    {CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
    {CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE},
    {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1, Kind::wide},
    {CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, 1, Kind::since_12},
    {CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED, 1, Kind::since_12},
    {CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED, 1, Kind::since_12},
    {CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED, 1, Kind::since_12},
    {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1, Kind::since_12},
};

void fill_properties(cudaDeviceProp* properties, int device, int major) {
    const std::size_t size = major == 11 ? 728 : (major == 12 ? 1032 : 1008);
    auto* const bytes = reinterpret_cast<char*>(&out(properties));
    std::memset(bytes, 0, size);
    start_driver();
    check(cuDeviceGetName(properties->name, sizeof properties->name, device));
    check(cuDeviceGetUuid(&properties->uuid, device));
    check(cuDeviceTotalMem(&properties->totalGlobalMem, device));
    std::size_t at = offsetof(cudaDeviceProp, sharedMemPerBlock);
    for (const auto& [attribute, count, kind] : device_properties) {
        if ((kind == Kind::before_13 && major >= 13) || (kind == Kind::since_12 && major < 12))
            continue;
        const std::size_t width = kind == Kind::wide ? sizeof(std::size_t) : sizeof(int);
        at = (at + width - 1) / width * width;
        for (int element = 0; element < count; ++element, at += width)
            check(cuDeviceGetAttribute(reinterpret_cast<int*>(bytes + at),
                                       static_cast<CUdevice_attribute>(attribute + element),
                                       device));
    }
}

}  // namespace

TEXSCOPE_SYMBOL_CALL(properties, "cudaGetDeviceProperties", cudaDeviceProp* properties,
                     int device) {
    // The header of CUDA 12 renames it.
    fill_properties(properties, device, runtime_major() == 12 ? 11 : runtime_major());
}
TEXSCOPE_SYMBOL_CALL(properties_2, "cudaGetDeviceProperties_v2", cudaDeviceProp* properties,
                     int device) {
    fill_properties(properties, device, 12);
}

}  // namespace texscope::runtime
