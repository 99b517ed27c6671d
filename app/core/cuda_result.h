// CUDA's result codes, which the runtime and the driver number alike. A build without the toolkit
// needs them too, to judge a capture.
#pragma once

namespace texscope::cuda_result {

constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;
constexpr int shutting_down = 4;
constexpr int invalid_channels = 20;
constexpr int invalid_filter = 26;
constexpr int invalid_normalization = 27;
constexpr int stub_library = 34;
constexpr int device_unavailable = 46;
constexpr int no_device = 100;
constexpr int invalid_device = 101;
constexpr int already_mapped = 208;
constexpr int no_kernel_image = 209;
constexpr int not_mapped = 211;
constexpr int not_array = 212;
constexpr int not_pointer = 213;
constexpr int unsupported_ptx = 222;
constexpr int contained = 226;
constexpr int not_found = 500;
constexpr int not_ready = 600;
constexpr int illegal_address = 700;
constexpr int out_of_resources = 701;
constexpr int launch_timeout = 702;
constexpr int peer_already_enabled = 704;
constexpr int assertion = 710;
constexpr int stack_error = 714;
constexpr int misaligned_address = 716;
constexpr int launch_failure = 719;
constexpr int tensor_memory_leak = 721;
constexpr int driver_mismatch = 803;
constexpr int compatibility_unsupported = 804;
constexpr int mps_client_terminated = 810;
constexpr int external_device = 911;

/// Whether the error is sticky: all later CUDA calls in the process fail. These are the errors for
/// which driver_types.h says that the process must be relaunched.
constexpr bool ends_cuda(int result) {
    return result == contained || result == illegal_address || result == launch_timeout ||
           result == assertion || (result >= stack_error && result <= launch_failure) ||
           result == tensor_memory_leak || result == mps_client_terminated ||
           result == external_device;
}

}  // namespace texscope::cuda_result
