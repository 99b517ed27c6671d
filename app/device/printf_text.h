// A kernel's printf as text. The format is read here, and never handed to the C library whole.
#pragma once

#include <string>

#include "core/launch_state.h"
#include "core/log.h"
#include "device/device.h"

namespace texscope {

std::string printf_text(const PrintfCall& call);

/// In the order of the launches and the threads.
void log_printed(LaunchSummary summary, Log& log);

}  // namespace texscope
