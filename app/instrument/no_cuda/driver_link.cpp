#include "instrument/driver_link.h"

namespace texscope::instrument {

DriverOutput link_in_driver(const std::string& /*kernel*/, const std::string& /*bodies*/) {
    return {{}, "this texscope was built without the CUDA Toolkit"};
}

}  // namespace texscope::instrument
