#include <cuda_runtime_api.h>

#include "doctor/driver.h"

namespace texscope::doctor {

int built_runtime_version() { return CUDART_VERSION; }

}  // namespace texscope::doctor
