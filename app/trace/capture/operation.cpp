#include "trace/capture/operation.h"

#include <utility>

#include "core/text.h"

namespace texscope::trace {
namespace {

/// Matched by the name's prefix after `cu` or `cuda`. The first matching row wins.
constexpr std::pair<std::string_view, Operation> operations[] = {
    {"LaunchHostFunc StreamAddCallback StreamSynchronize EventSynchronize", Operation::synchronize},
    {"Launch GraphLaunch", Operation::launch},
    {"Library", Operation::load_library},
    {"DeviceSynchronize CtxSynchronize ThreadSynchronize", Operation::synchronize_device},
    {"GetLastError PeekAtLastError", Operation::read_last_error},
    {"DevicePrimaryCtxRelease", Operation::release_context},
    {"PointerGetAttribute MemGetAddressRange HostGetFlags MemHostGetFlags GetProcAddress "
     "GetDriverEntryPoint "
     "GetExportTable CtxGetDevice CtxGetCurrent CtxGetApiVersion DeviceGetAttribute GetDeviceCount "
     "FuncGetParamInfo KernelGetParamInfo StreamIsCapturing",
     Operation::query},
    {"MemcpyToArray", Operation::copy_across_rows},
    {"MemcpyFromArray MemcpyArrayToArray Memcpy2DToArray Memcpy2DFromArray Memcpy2DArrayToArray "
     "MemcpyHtoA MemcpyDtoA MemcpyAto",
     Operation::copy_with_array},
    {"Memcpy", Operation::copy},
    {"Memset", Operation::fill},
    {"GLGetDevices", Operation::gl_devices},
    {"GraphicsGLRegister GraphicsEGLRegister GLRegisterBufferObject", Operation::register_gl},
    {"GraphicsMapResources", Operation::map},
    {"GraphicsUnmapResources", Operation::unmap},
    {"GraphicsResourceGetMappedPointer", Operation::get_mapped_pointer},
    {"Graphics GL EGL ImportExternal ExternalMemoryGetMapped DestroyExternal",
     Operation::other_interop},
    {"WaitExternalSemaphores", Operation::wait_for_semaphore},
    {"SignalExternalSemaphores", Operation::signal_semaphore},
    {"MallocArray Malloc3DArray MallocMipmappedArray ArrayCreate Array3DCreate "
     "MipmappedArrayCreate",
     Operation::create_array},
    {"Malloc Free HostAlloc HostRegister HostUnregister MemAlloc MemFree MemHostAlloc "
     "MemHostRegister "
     "MemHostUnregister MemMap MemUnmap IpcOpenMem IpcCloseMem Array Mipmapped GetMipmapped "
     "CreateTexture CreateSurface DestroyTexture DestroySurface GetTextureObject GetSurfaceObject "
     "TexObject SurfObject",
     Operation::manage_resource},
};

}  // namespace

Operation operation_of(std::string_view function) {
    if (function.starts_with("vkQueueSubmit")) return Operation::vulkan_submit;
    if (function.starts_with("vkSignal")) return Operation::other_interop;
    if (function.starts_with("vk")) return Operation::vulkan_host_wait;
    if (!function.starts_with("cu")) return Operation::other;
    function.remove_prefix(function.starts_with("cuda") ? 4 : 2);
    for (const auto& [starts, operation] : operations) {
        for (const std::string_view start : split(starts, ' ')) {
            if (function.starts_with(start)) return operation;
        }
    }
    return Operation::other;
}

CallKind kind_of(Operation operation) {
    if (operation == Operation::launch) return CallKind::launch;
    if (operation >= Operation::gl_devices) return CallKind::interop;
    if (operation >= Operation::create_array) return CallKind::resource;
    return operation >= Operation::copy ? CallKind::copy : CallKind::other;
}

bool gives_gl_storage(std::string_view function) {
    return !function.starts_with("glGet") &&
           (contains(function, "TexImage") || contains(function, "TexStorage") ||
            contains(function, "TextureStorage"));
}

}  // namespace texscope::trace
