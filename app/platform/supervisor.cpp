#include "platform/supervisor.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>

#include "core/error.h"
#include "platform/descriptor.h"
#include "platform/process.h"
#include "platform/recovery_memory.h"

namespace texscope {
namespace {

sigset_t watched_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
    return signals;
}

struct Ending {
    int status = 0;
    bool timed_out = false;
    int interrupted_by = 0;
};

Ending watch(pid_t child, const RecoveryMemory& recovery) {
    const sigset_t signals = watched_signals();
    const timespec interval{0, 50'000'000};
    Ending ending;
    while (waitpid(child, &ending.status, WNOHANG) != child) {
        const int signal = sigtimedwait(&signals, nullptr, &interval);
        if (signal > 0 && signal != SIGCHLD) {
            kill(child, ending.interrupted_by == 0 ? SIGTERM : SIGKILL);
            ending.interrupted_by = signal;
        }
        if (!ending.timed_out && recovery.overdue()) {
            ending.timed_out = true;
            kill(child, SIGKILL);
        }
    }
    return ending;
}

/// Reaps the child's descendants, which die with it and are reparented to this process.
void reap_orphans() {
    for (int tries = 0; tries < 100;) {
        const pid_t reaped = waitpid(-1, nullptr, WNOHANG);
        if (reaped < 0) return;
        if (reaped > 0) continue;
        ++tries;
        usleep(5000);
    }
}

}  // namespace

int supervise(const std::function<int()>& work) {
    // Make a write past the file size limit fail with an error instead of killing the process.
    std::signal(SIGXFSZ, SIG_IGN);
    RecoveryMemory& recovery = RecoveryMemory::create();
    const sigset_t signals = watched_signals();
    sigset_t before;
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (;;) {
        const pid_t child = fork();
        if (child < 0) throw SystemError("cannot start a process: " + errno_text());
        if (child == 0) {
            sigprocmask(SIG_SETMASK, &before, nullptr);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            std::exit(work());
        }
        const Ending ending = watch(child, recovery);
        reap_orphans();
        const bool in_launch = recovery.armed();
        recovery.disarm();
        if (ending.interrupted_by != 0) return 128 + ending.interrupted_by;
        if (ending.timed_out) {
            recovery.record({Incident::Kind::timeout, {}});
        } else if (WIFSIGNALED(ending.status) && in_launch) {
            recovery.record({Incident::Kind::crash,
                             "the process ended with " + describe_wait_status(ending.status)});
        } else if (WIFSIGNALED(ending.status)) {
            // No kernel was running, so a restarted process would likely crash the same way.
            if (WTERMSIG(ending.status) != SIGPIPE) {
                std::fputs(
                    ("texscope: ended with " + describe_wait_status(ending.status) + "\n").c_str(),
                    stderr);
            }
            return 128 + WTERMSIG(ending.status);
        } else if (WEXITSTATUS(ending.status) != RecoveryMemory::abandoned_status) {
            return WEXITSTATUS(ending.status);
        }
    }
}

}  // namespace texscope
