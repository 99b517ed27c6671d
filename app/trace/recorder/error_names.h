// The names of CUDA's errors. The recorder never calls the runtime for them, so as not to disturb
// the program's last-error state.
#pragma once

#include <string>

namespace texscope::recorder {

/// "CUDA_ERROR_NOT_MAPPED".
std::string driver_error_name(int result);
/// "cudaErrorNotMapped".
std::string runtime_error_name(int result);

}  // namespace texscope::recorder
