// In the worker: records a kernel's faults in a Report that outlives the process.
#pragma once

#include <fmt/format.h>

#include "device/cpu/protocol.h"

namespace texscope::cpu {

void report_faults_to(Report& report);
/// Lets a signal be handled on this thread even when its stack is used up.
void prepare_thread_for_faults();

/// The error that a GPU gives for the fault that follows, if it is not an illegal address.
void set_fault_result(int result);
[[noreturn]] void end_with_fault_text(std::string_view what);

/// Ends the worker, leaving a text that goes on from "the kernel" for the device to report. Does
/// not allocate, so a signal handler can use it.
template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void end_with_fault(fmt::format_string<Arguments&...> format,
                                                           Arguments... arguments) {
    char text[sizeof(Report::fault) - 1];
    end_with_fault_text({text, fmt::format_to_n(text, sizeof text, format, arguments...).out});
}

/// Ends the worker after a system call that the sandbox forbids.
[[noreturn]] void end_at_system_call(int number);

}  // namespace texscope::cpu
