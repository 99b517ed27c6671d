// Starting other programs. Arguments go to them as they are, never through a shell.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

namespace texscope {

/// Makes the parent's descriptor `from` the child's descriptor `to`.
struct Redirect {
    int from;
    int to;
};

/// A process in a process group of its own. The group is killed with this object, and the process
/// also when the thread that started it ends.
class Child {
  public:
    /// `arguments[0]` is the program's path, and `folder` its working directory if not ours. Throws
    /// SystemError.
    Child(const std::vector<std::string>& arguments, const std::vector<Redirect>& redirects,
          const std::vector<std::string>& extra_environment = {}, const std::string& folder = {});
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    /// The status as waitpid gives it. Call once.
    int wait();

  private:
    pid_t id_;
};

struct ProgramResult {
    bool succeeded = false;
    int wait_status = 0;
    std::string output;
    std::string errors;
};

/// Runs a program to its end in the C locale. Throws SystemError if it outlasts `limit`, and
/// Cancelled once `stop` is requested; it is then killed.
ProgramResult run_program(const std::vector<std::string>& arguments, std::chrono::seconds limit,
                          std::vector<std::string> extra_environment = {},
                          const std::string& folder = {}, const std::stop_token& stop = {});

/// "exit status 3" or "signal 11 (Segmentation fault)".
std::string describe_wait_status(int status);

}  // namespace texscope
