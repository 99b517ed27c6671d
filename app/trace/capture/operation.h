// What a recorded call does, regardless of API and variant. Function names are classified only
// here, once, when the call is read.
#pragma once

#include <string_view>

#include "core/portable.h"

namespace texscope::trace {

enum class Operation : u8 {
    other,
    launch,
    load_library,
    synchronize_device,
    /// Any other way for the host to learn that earlier work has ended.
    synchronize,
    read_last_error,
    release_context,
    /// A call for which an error result is a normal answer.
    query,
    copy,
    copy_with_array,
    /// cudaMemcpyToArray, whose byte count wraps from one row to the next.
    copy_across_rows,
    fill,
    create_array,
    /// Any other call about arrays, memory or objects.
    manage_resource,
    gl_devices,
    register_gl,
    map,
    unmap,
    get_mapped_pointer,
    other_interop,
    wait_for_semaphore,
    signal_semaphore,
    vulkan_submit,
    /// A Vulkan call in which the host waits, or asks whether work has ended.
    vulkan_host_wait,
};

/// The groups that the timeline filters by.
enum class CallKind { launch, copy, resource, interop, other };

Operation operation_of(std::string_view function);
CallKind kind_of(Operation operation);

/// Whether the GL function gives a texture its size and format.
bool gives_gl_storage(std::string_view function);

}  // namespace texscope::trace
