// A kernel's printf as text. The format is read here, and never handed to the C library whole.
#pragma once

#include <string>

#include "core/launch_state.h"

namespace texscope {

std::string printf_text(const PrintfCall& call);

}  // namespace texscope
