// The commands. Each returns the exit status, and throws Error if it cannot start.
#pragma once

#include "cli/options.h"
#include "report/report.h"

namespace texscope {

int run_command(const Options& options, Log& log);
int sample_command(const Options& options, Log& log);
int trace_command(const Options& options, Log& log);
int report_command(const Options& options);
int replay_command(const Options& options, Log& log);
int doctor_command(const Options& options, Log& log);
int lesson_command(const Options& options, Log& log);
int export_command(const Options& options, Log& log);

/// Throws FileError if writing to standard output failed, for example on a full disk.
void require_output_written();

/// Parses the command line and gives the options to `command`; turns errors into messages.
int with_options(int argc, char** argv, const std::function<int(const Options&, Log&)>& command);

/// Replaces this process with the GUI executable in the same folder. The GUI is a separate program
/// so that the other commands need neither X11 nor GL to start.
[[noreturn]] void become_window(char** argv);

}  // namespace texscope
