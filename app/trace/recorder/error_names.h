// The names of CUDA's errors. The recorder never asks the runtime, whose last error belongs to the
// program.
#pragma once

#include <string>

namespace texscope::recorder {

/// "CUDA_ERROR_NOT_MAPPED".
std::string driver_error_name(int result);
/// "cudaErrorNotMapped".
std::string runtime_error_name(int result);

}  // namespace texscope::recorder
