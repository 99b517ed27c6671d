#include "doctor/driver.h"

namespace texscope::doctor {

int built_runtime_version() { return 0; }

}  // namespace texscope::doctor
