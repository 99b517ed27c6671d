// In the worker: records a kernel's faults in a Report that outlives the process.
#pragma once

#include "device/cpu/protocol.h"

namespace texscope::cpu {

void report_faults_to(Report& report);
/// Lets a signal be handled on this thread even when its stack is used up.
void prepare_thread_for_faults();

/// Ends the worker, leaving `what` for the device to report.
[[noreturn]] void end_with_fault(const char* what);

/// Ends the worker after a system call that the sandbox forbids. Does not allocate, because the
/// call may come from fork, which holds malloc's locks.
[[noreturn]] void end_at_system_call(int number);

// The functions of these names in cpu::Services.
[[noreturn]] void fault(const char* what, int x, int y);
void cast_out_of_range(const char* file, u32 line, double value, const char* type);

}  // namespace texscope::cpu
