#include "platform/foreground.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <functional>

#include "core/error.h"
#include "platform/descriptor.h"

namespace texscope {
namespace {

/// `prepare` runs in the child.
pid_t fork_and_execute(const std::vector<std::string>& command,
                       const std::function<void()>& prepare) {
    std::vector<char*> arguments;
    for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    // This pipe closes when exec succeeds, and carries errno when it fails.
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw SystemError("cannot make a pipe: " + errno_text());
    const Descriptor reader(ends[0]);
    const pid_t id = fork();
    if (id == 0) {
        prepare();
        execvp(arguments[0], arguments.data());
        _exit(write(ends[1], &errno, sizeof errno) > 0 ? 127 : 126);
    }
    int failure = id < 0 ? errno : 0;
    close(ends[1]);
    if (id > 0 && read(reader.get(), &failure, sizeof failure) > 0) waitpid(id, nullptr, 0);
    if (failure != 0)
        throw SystemError(fmt::format("cannot start {}: {}", command[0], errno_text(failure)));
    return id;
}

}  // namespace

ForegroundChild::ForegroundChild(const std::vector<std::string>& command,
                                 const std::vector<std::pair<std::string, std::string>>& variables,
                                 int output) {
    sigemptyset(&relayed_);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
        sigaddset(&relayed_, signal);
    sigprocmask(SIG_BLOCK, &relayed_, &mask_before_);
    const auto on_child = std::signal(SIGCHLD, SIG_DFL);
    id_ = fork_and_execute(command, [&] {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
        for (const auto& variable : variables)
            setenv(variable.first.c_str(), variable.second.c_str(), 1);
        if (output >= 0) dup2(output, STDOUT_FILENO);
    });
}

ForegroundChild::~ForegroundChild() {
    // Discard pending signals: they arrived as the child exited and were meant for it.
    for (const timespec none{}; sigtimedwait(&relayed_, nullptr, &none) > 0;) continue;
    sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

std::optional<int> ForegroundChild::wait_for(std::chrono::milliseconds limit) {
    const timespec interval{limit.count() / 1000, limit.count() % 1000 * 1'000'000};
    siginfo_t sender{};
    const int signal = sigtimedwait(&relayed_, &sender, &interval);
    // Do not forward terminal signals: they go to the whole group, so the child already has them.
    if (signal > 0 && signal != SIGCHLD && sender.si_code != SI_KERNEL && sender.si_pid != id_)
        kill(id_, signal);
    int status = 0;
    return waitpid(id_, &status, WNOHANG) == id_ ? std::optional(status) : std::nullopt;
}

void die_of_signal(int signal) {
    std::fflush(nullptr);
    const rlimit none{0, 0};
    setrlimit(RLIMIT_CORE, &none);
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    raise(signal);
    _exit(128 + signal);
}

pid_t start_detached(const std::vector<std::string>& arguments, int errors) {
    return fork_and_execute(arguments, [&] {
        setsid();
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(errors, STDOUT_FILENO);
        dup2(errors, STDERR_FILENO);
    });
}

}  // namespace texscope
