// Runs PTX as it is, with no compiler and no checks before it.
#pragma once

#include "device/device.h"

namespace texscope::test {

/// The start of a module, up to the first instruction of a kernel `k`. That has the addresses of
/// the input in %in and of the output in %out.
std::string ptx_kernel_start(std::string_view functions = {});

/// The output starts as zeros. Throws if the device refuses the module.
std::vector<u64> run_ptx(Device& device, const std::string& ptx, const LaunchShape& shape,
                         const std::vector<u64>& input, std::size_t output_words);

}  // namespace texscope::test
