// A program that runs as if the shell had started it: the same streams, terminal, process group and
// signals, with only some variables added to its environment.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace texscope {

/// One at a time, in a process with one thread. It is killed if this process is.
class ForegroundChild {
  public:
    /// `command[0]` is searched for in PATH. `output` is a descriptor to take the place of its
    /// standard output, or -1. Throws SystemError.
    ForegroundChild(const std::vector<std::string>& command,
                    const std::vector<std::pair<std::string, std::string>>& variables, int output);
    ForegroundChild(const ForegroundChild&) = delete;
    ForegroundChild& operator=(const ForegroundChild&) = delete;
    ~ForegroundChild();

    /// Forwards this process's signals to the child. Returns the waitpid status once the child has
    /// ended.
    std::optional<int> wait_for(std::chrono::milliseconds limit);

  private:
    pid_t id_ = 0;
    sigset_t relayed_{};
    sigset_t mask_before_{};
};

/// Ends this process by that signal, without a core dump of its own.
[[noreturn]] void die_of_signal(int signal);

/// Starts a program that outlives this one and holds none of its streams; `errors` takes its
/// output.
pid_t start_detached(const std::vector<std::string>& arguments, int errors);

}  // namespace texscope
