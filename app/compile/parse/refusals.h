// Detects unsupported code up front, to give a clearer message than the compiler would.
#pragma once

#include "compile/parse/device_code.h"
#include "compile/request.h"
#include "compile/signature.h"

namespace texscope {

std::vector<Finding> find_refusals(const TokenizedSource& source, const DeviceCode& code,
                                   const CompileRequest& request);

}  // namespace texscope
